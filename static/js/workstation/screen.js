// One visit on the workstation: its photographs, the grader's answer, and the draft of it.

import { Lightbox } from "../viewer/lightbox.js";
import { Findings } from "./findings.js";
import { post } from "./server.js";

const TEXTS = ["note", "override", "override_reason", "reason"];
const BOUNCE_MS = 400; // a second Enter this soon must not submit the next visit's draft unseen

export class Screen {
  marks = [];
  #seconds = 0;
  #saving = null;
  #unsaved = false;

  /** `desk` sends the visit on its way, and deals with the server's refusals. */
  constructor({ key, html }, holder, desk) {
    holder.insertAdjacentHTML("beforeend", html);
    this.element = holder.lastElementChild;
    this.hide();
    Object.assign(this, { key, desk }, this.element.dataset);
    this.form = this.element.querySelector("form.answer");
    this.findings = new Findings(this.form);
    this.lightbox = new Lightbox(this.element.querySelector(".lightbox"));
    this.ready = this.lightbox.ready.then(() => this.element.toggleAttribute("data-painted", true));
    this.#listen();
    this.#followPane();
    const kept = sessionStorage.getItem(this.stash);
    this.#fill(JSON.parse(kept ?? this.form.querySelector(":scope > script").textContent));
  }

  get painted() {
    return this.element.hasAttribute("data-painted");
  }

  part(name) {
    return this.form.querySelector(`[data-part="${name}"]`);
  }

  #listen() {
    this.form.addEventListener("input", ({ target }) => target.name && this.changed());
    this.form.addEventListener("click", (event) => {
      const button = event.target.closest("[data-do]");
      if (button) this[button.dataset.do](button, event);
    });
    this.form.addEventListener("keydown", (event) => this.#leaveField(event));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#submit();
    });
    this.element.querySelector("dialog form")?.addEventListener("submit", (event) => {
      if (event.submitter?.formMethod === "dialog") return;
      event.preventDefault();
      event.target.closest("dialog").close();
      this.#passOn(event.target.action, new FormData(event.target));
    });
    this.lightbox.element.addEventListener("panechange", () => this.#followPane());
    this.lightbox.element.addEventListener("paneclick", () => {
      if (this.form.querySelector('[data-do="mark"]').ariaPressed === "true") this.#toggleMark();
    });
  }

  /** Escape, or Enter, hands the keys back. Enter never submits from inside a field. */
  #leaveField(event) {
    const { key, shiftKey, target } = event;
    if (!target.matches('textarea, select, [type="text"]')) return;
    if (key !== "Escape" && (key !== "Enter" || shiftKey)) return;
    event.preventDefault();
    if (key === "Enter" && target.name === "override" && target.value) this.form.elements.override_reason.focus();
    else target.blur();
  }

  #followPane() {
    const eye = this.lightbox.active?.frame.eye;
    if (eye) this.findings.choose(eye);
  }

  /** Come to the front, with the layers and ring that the grader had on the visit before. */
  show(before) {
    this.element.inert = false;
    this.element.removeAttribute("data-keys-off");
    this.shownAt = performance.now();
    if (before) {
      this.lightbox.switches.ring = before.lightbox.switches.ring;
      this.lightbox.showLayers(before.lightbox.layers, true);
    }
    if (this.form.elements.reason?.value === "") this.form.elements.reason.focus();
    if (!this.touched && this.form.querySelector(".findings :checked, .findings :disabled")) this.save();
  }

  hide() {
    if (this.shownAt) this.#seconds = this.#elapsed;
    this.element.inert = true;
    this.element.toggleAttribute("data-keys-off", true);
  }

  #fill(values) {
    for (const eye of ["R", "L"]) this.findings.set(eye, values[eye] ?? []);
    for (const name of TEXTS.filter((each) => this.form.elements[each])) {
      const field = this.form.elements[name];
      if (name in values || name !== "reason") field.value = values[name] ?? "";
      if (field.value) field.closest("[hidden]")?.removeAttribute("hidden");
    }
    this.marks = values.marks ?? [];
    this.#seconds = values.seconds ?? this.#seconds;
    this.#drawMarks();
  }

  get #elapsed() {
    return Math.round(10 * this.#seconds + (performance.now() - this.shownAt) / 100) / 10;
  }

  get #body() {
    const body = new FormData(this.form);
    body.set("marks", JSON.stringify(this.marks));
    body.set("seconds", this.#elapsed);
    return body;
  }

  /** The tab keeps the answer until the server has it, which covers a lapsed sign-in. */
  changed() {
    const body = this.#body;
    const values = { ...Object.fromEntries(body), R: body.getAll("R"), L: body.getAll("L") };
    sessionStorage.setItem(this.stash, JSON.stringify({ ...values, marks: this.marks, seconds: this.#elapsed }));
    this.touched = true;
    this.complain();
    this.save();
  }

  /** Saves the draft, renews the claim and shows the derived grade. One request runs at a time. */
  save() {
    this.#unsaved = true;
    this.#saving ??= this.#saveUntilCurrent().finally(() => (this.#saving = null));
  }

  async #saveUntilCurrent() {
    try {
      // Keys pressed in one burst, ending with Enter, need no draft.
      await new Promise((later) => setTimeout(later, 30));
      while (this.#unsaved && !this.leaving) {
        this.#unsaved = false;
        const derived = await post(this.form.dataset.draftUrl, this.#body);
        if (!this.#unsaved) this.#showDerived(derived);
      }
      if (this.slot && !this.#unsaved) sessionStorage.removeItem(this.stash);
    } catch (error) {
      this.#showDerived({});
      if (!this.leaving) this.desk.refused(this, error);
    }
  }

  #showDerived(derived) {
    for (const shown of this.form.querySelectorAll("[data-derived]")) {
      shown.textContent = derived[shown.dataset.derived] ?? shown.dataset.empty ?? "–";
    }
    this.form.querySelector(".button.primary").dataset.tone = derived.tone ?? "";
  }

  complain(message = "") {
    Object.assign(this.part("problem"), { textContent: message, hidden: !message });
  }

  #submit() {
    if (this.reviewing) return this.#moveOn();
    if (!this.touched && performance.now() - this.shownAt < BOUNCE_MS && this.findings.complete) return undefined;
    const unseen = this.lightbox.panes.some(
      (pane) => (pane.failed || !this.painted) && !this.findings.has(pane.frame.eye, "ungradable"),
    );
    if (unseen) return this.complain(this.form.dataset.unseen);
    const complete = this.findings.complete && !this.form.elements.override.value;
    return this.desk.finish(this.form.action, this.#body, { complete });
  }

  #moveOn() {
    this.moving ??= this.desk.advance();
  }

  /** A draft that arrived afterwards would claim the visit again. */
  async #passOn(url, body) {
    await this.#saving;
    this.desk.finish(url, body);
  }

  /** Keep the photographs up beside the right answer, until the grader moves on. */
  showFeedback(html, label) {
    this.reviewing = true;
    this.complain();
    this.form.querySelector(".side-scroll").innerHTML = html;
    this.form.querySelector(".side-foot .tools").remove();
    this.form.querySelector('[data-derived="outcome"]').textContent = label;
  }

  #drawMarks() {
    for (const { overlay, frame } of this.lightbox.panes) {
      overlay.showMarks(this.marks.filter((mark) => mark.photograph === frame.id));
    }
  }

  #toggleMark() {
    const pane = this.lightbox.active;
    if (!pane) return;
    const { spot, frame, overlay } = pane;
    const here = (mark) => mark.photograph === frame.id && spot.distanceTo(mark) < overlay.discDiameter / 5;
    if (this.marks.some(here)) this.marks = this.marks.filter((mark) => !here(mark));
    else this.marks.push({ photograph: frame.id, x: Math.round(spot.x), y: Math.round(spot.y) });
    this.#drawMarks();
    this.changed();
  }

  /** The work of freeing the pictures waits until the next visit has been painted. */
  close() {
    this.leaving = true;
    this.element.remove();
    setTimeout(() => this.lightbox.close(), 200);
  }

  // The form's buttons.

  eye({ value }) {
    const { lightbox } = this;
    const pane = lightbox.panes.find((each) => each.frame.eye === value);
    if (pane && lightbox.active.frame.eye !== value) lightbox.activate(pane);
    this.findings.choose(value);
  }

  restClear() {
    this.findings.restClear();
    this.changed();
  }

  copy() {
    this.findings.copy();
    this.changed();
  }

  find() {
    this.findings.find();
  }

  adopt(button) {
    const { R, L, marks } = JSON.parse(button.nextElementSibling.textContent);
    this.#fill({ R, L, marks, note: this.form.elements.note.value });
    this.changed();
  }

  /** The key marks at once. A click or a tap makes the next clicks on a photograph mark. */
  mark(button, { detail: clicks }) {
    if (clicks) button.ariaPressed = button.ariaPressed !== "true";
    else this.#toggleMark();
  }

  reveal({ value }) {
    this.part(value).hidden = false;
    this.form.elements[value].focus();
  }

  ask() {
    this.element.querySelector("dialog").showModal();
  }

  handBack({ value }) {
    this.#passOn(value, new FormData());
  }
}
