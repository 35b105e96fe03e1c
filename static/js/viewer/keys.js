// A key presses the control that names it in `aria-keyshortcuts`, so the list of keys is never stale.

const dialog = document.getElementById("keys");
const inUse = dialog.querySelector("input");
const TYPING = 'textarea, select, input:not([type="checkbox"], [type="radio"], [type="range"])';
const KEEPS = { Enter: "a, button, summary", Space: "button, summary, input" };

inUse.checked = localStorage.getItem("keys") !== "off";
inUse.addEventListener("change", () => localStorage.setItem("keys", inUse.checked ? "on" : "off"));

function nameOf({ key, shiftKey }) {
  if (key === " ") return shiftKey ? "Shift+Space" : "Space";
  if (!/^[a-z]$/i.test(key)) return key;
  return (shiftKey ? "Shift+" : "") + key.toUpperCase();
}

function keysOf(control) {
  return control.getAttribute("aria-keyshortcuts").split(" ");
}

function meantForFocus(event, name) {
  const { target } = event;
  if (event.metaKey || ((event.ctrlKey || event.altKey) && !event.getModifierState("AltGraph"))) return true;
  if (target.closest("dialog:not([open])")) return false; // just closed, and the focus has yet to leave
  if (target.closest("dialog[open], .menu[open]") || target.matches(TYPING)) return true;
  return target.matches(KEEPS[name] ?? (name.startsWith("Arrow") ? "input" : ":not(*)"));
}

/** `scope()` gives the element whose controls are live; `otherwise(name)` may take any other key. */
export function listenForKeys(scope, otherwise) {
  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const root = scope();
    if (!root || !inUse.checked || meantForFocus(event, name)) return;
    const control = [...root.querySelectorAll("[aria-keyshortcuts]")].find(
      (each) => keysOf(each).includes(name) && !each.closest("[data-keys-off]"),
    );
    if (control && !(event.repeat && control.closest("form"))) control.click();
    if (control || otherwise(name)) event.preventDefault();
  });
  // A control that kept the focus after a click would swallow the next Space or Enter.
  document.addEventListener("pointerup", () => {
    setTimeout(() => {
      const focused = document.activeElement;
      if (scope()?.contains(focused) && !focused.matches(TYPING) && !focused.closest("dialog")) focused.blur();
    });
  });
}

function labelOf(control) {
  const words = (control.closest("label") ?? control).cloneNode(true);
  for (const cap of words.querySelectorAll("kbd")) cap.remove();
  return control.dataset.label ?? control.ariaLabel ?? words.textContent.trim();
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function showKeys(root) {
  const groups = new Map();
  for (const control of root.querySelectorAll("[aria-keyshortcuts]")) {
    if (control.closest("[inert]")) continue;
    const title = control.closest("[data-key-group]").dataset.keyGroup;
    if (!groups.has(title)) groups.set(title, new Map());
    groups.get(title).set(keysOf(control)[0], labelOf(control));
  }
  const sections = [...groups].map(([title, keys]) => {
    const rows = [...keys].flatMap(([key, label]) => [element("dt", element("kbd", key)), element("dd", label)]);
    return element("section", element("h3", title), element("dl", ...rows));
  });
  dialog.querySelector(".key-groups").replaceChildren(...sections);
  dialog.showModal();
}
