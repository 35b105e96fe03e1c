// What every page does: CSRF for scripts, menus, error focus, copying a value, and guarding a form.

export function csrfToken() {
  return document.querySelector('meta[name="csrf-token"]').content;
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

function showConnectionLost(lost) {
  document.getElementById("connection-lost").hidden = !lost;
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  // Polling is not activity: it must not keep an abandoned screen signed in.
  if (!detail.triggeringEvent?.isTrusted) detail.headers["X-Background"] = "1";
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status) showConnectionLost(detail.xhr.status >= 500);
});
document.addEventListener("htmx:sendError", () => showConnectionLost(true));

document.addEventListener("click", async ({ target }) => {
  closeMenus(target);
  const button = target.closest("[data-copy]");
  if (button) {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = button.dataset.copied;
  }
});

document.addEventListener("focusin", ({ target }) => closeMenus(target));

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  document.querySelector(".menu[open] > summary")?.focus();
  closeMenus(null);
});

// A grader's unsent answers must not outlive their sign-out on a shared computer.
document.addEventListener("submit", ({ target }) => target.matches("[data-sign-out]") && sessionStorage.clear());

for (const form of document.querySelectorAll("form[data-warn-unsaved]")) {
  let unsaved = false;
  form.addEventListener("input", () => (unsaved = true));
  form.addEventListener("submit", () => (unsaved = false));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}

document.querySelector(".error-summary")?.focus();
