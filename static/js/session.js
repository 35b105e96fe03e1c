// Keeps the session of someone who is working, warns before it ends, then hides the page.

const WARNING_SECONDS = 120;
const dialog = document.getElementById("session");
const [ending, ended] = dialog.children;
let endsAt = Date.now() + 1000 * dialog.dataset.secondsLeft;
let askedAt = Date.now();

function show(secondsLeft) {
  const over = secondsLeft <= 0;
  ending.hidden = over;
  ended.hidden = !over;
  dialog.classList.toggle("covering", over);
  dialog.setAttribute("aria-labelledby", over ? "session-ended-title" : "session-title");
  if (secondsLeft > WARNING_SECONDS) dialog.close();
  else if (!dialog.open) dialog.showModal();
}

// Another tab may have kept the session, so the server has the last word.
async function ask({ active }) {
  if (active) askedAt = Date.now();
  const headers = active ? {} : { "X-Background": "1" };
  const answer = await fetch(dialog.dataset.url, { headers, redirect: "manual" }).catch(() => null);
  if (answer?.ok) endsAt = Date.now() + 1000 * (await answer.json()).seconds_left;
  else if (answer?.status === 401 || answer?.type === "opaqueredirect") endsAt = 0;
  show((endsAt - Date.now()) / 1000);
}

for (const kind of ["keydown", "pointerdown", "wheel"]) {
  const note = () => !dialog.open && Date.now() - askedAt > 60_000 && ask({ active: true });
  document.addEventListener(kind, note, { capture: true, passive: true });
}
ending.querySelector("button").addEventListener("click", () => ask({ active: true }));
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  ask({ active: true });
});
// The page's own shortcuts must not act on what the dialog hides.
dialog.addEventListener("keydown", (event) => event.stopPropagation());
setInterval(() => endsAt - Date.now() < 1000 * WARNING_SECONDS && ask({ active: false }), 10_000);
