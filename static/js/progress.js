// Submits a form marked data-progress, and shows the server's lines of progress until it is done.

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function run(form, submitter) {
  if (form.ariaBusy === "true") return;
  const body = new FormData(form, submitter);
  const meter = form.querySelector(".meter");
  const bar = meter.querySelector("progress");
  const label = meter.querySelector("[role=status]");
  const failed = form.querySelector(".meter-failed");
  form.ariaBusy = "true";
  meter.hidden = false;
  failed.hidden = true;
  bar.removeAttribute("value");
  meter.scrollIntoView({ block: "nearest" });
  try {
    const response = await fetch(form.getAttribute("action") ?? "", { method: "POST", body });
    if (response.redirected || response.status === 401) return location.reload();
    for await (const event of events(response)) {
      if (event.url) return location.assign(event.url);
      if (event.html) return show(form, event.html);
      label.textContent = event.label;
      if (event.total) Object.assign(bar, { max: event.total, value: event.done });
      else bar.removeAttribute("value");
    }
    failed.hidden = false;
  } catch {
    failed.hidden = false;
  } finally {
    form.ariaBusy = "false";
    meter.hidden = true;
  }
}

function show(form, html) {
  const result = form.querySelector("[data-result]");
  result.innerHTML = html;
  result.querySelector("[tabindex='-1']")?.focus();
}

for (const form of document.querySelectorAll("form[data-progress]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run(form, event.submitter);
  });
  if (form.dataset.progress === "at-once") run(form, null);
}
