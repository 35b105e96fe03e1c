// The boxes that a grader ticks, for one eye at a time.

function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

export class Findings {
  constructor(form) {
    this.form = form;
    this.search = form.querySelector('[data-part="find"]');
    this.diseases = form.querySelector("details");
    this.rows = [...form.querySelectorAll(".findings tbody tr")];
    form.addEventListener("input", ({ target }) => {
      if (target === this.search) this.#filter();
      else if (target.type === "checkbox") this.#ticked(target);
    });
    this.search.addEventListener("keydown", (event) => this.#searchKey(event));
    this.search.addEventListener("blur", () => {
      // Late enough for a click on a box to land before the rows move.
      setTimeout(() => this.search.hidden || document.activeElement === this.search || this.#endSearch(), 200);
    });
    this.choose("R");
  }

  boxes(eye = this.eye) {
    return [...this.form.querySelectorAll(`[name="${eye}"]:enabled`)];
  }

  /** Those that speak of retinopathy, as opposed to other disease. */
  #retinal(eye) {
    return this.boxes(eye).filter((box) => !this.diseases.contains(box));
  }

  has(eye, code) {
    return this.boxes(eye).some((box) => box.checked && box.value === code);
  }

  choose(eye) {
    this.eye = eye;
    for (const cell of this.form.querySelectorAll("[data-eye]")) {
      cell.toggleAttribute("data-keys-off", cell.dataset.eye !== eye);
    }
    for (const button of this.form.querySelectorAll('[data-do="eye"]')) button.ariaPressed = button.value === eye;
  }

  set(eye, codes) {
    for (const box of this.boxes(eye)) box.checked = codes.includes(box.value);
    if (this.diseases.querySelector(":checked")) this.diseases.open = true;
  }

  /** The boxes of each photographed eye that has no answer yet. */
  get #unanswered() {
    const eyes = ["R", "L"].map((eye) => this.#retinal(eye));
    return eyes.filter((boxes) => boxes.length && !boxes.some((box) => box.checked));
  }

  get complete() {
    return !this.#unanswered.length;
  }

  restClear() {
    for (const [clear] of this.#unanswered) clear.checked = true;
  }

  copy() {
    const codes = this.boxes().filter((box) => box.checked).map((box) => box.value);
    this.set(this.eye === "R" ? "L" : "R", codes);
  }

  /** "No retinopathy" excludes every other answer. Signs may be seen in an ungradable eye. */
  #ticked(box) {
    box.scrollIntoView({ block: "nearest" });
    if (!box.checked || this.diseases.contains(box)) return;
    for (const other of this.#retinal(box.name)) {
      if (other !== box && [box.value, other.value].includes("clear")) other.checked = false;
    }
  }

  find() {
    this.search.hidden = false;
    this.diseases.open = true;
    this.search.focus();
    this.#filter();
  }

  #filter() {
    const words = plain(this.search.value).split(/\s+/);
    for (const row of this.rows) {
      const label = plain(row.querySelector("input").dataset.label);
      row.hidden = !words.every((word) => label.includes(word));
    }
    this.#highlight(this.search.hidden ? null : this.rows.find((row) => !row.hidden));
  }

  #highlight(row) {
    this.found = row;
    for (const each of this.rows) each.classList.toggle("found", each === row);
  }

  #searchKey(event) {
    const shown = this.rows.filter((row) => !row.hidden);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) this.#highlight(shown[shown.indexOf(this.found) + step] ?? this.found);
    else if (event.key === "Enter" || event.key === "Escape") {
      const box = event.key === "Enter" && this.found?.querySelector(`[name="${this.eye}"]`);
      this.#endSearch();
      if (box) {
        this.diseases.open ||= this.diseases.contains(box);
        box.click();
      }
    } else return;
    event.preventDefault();
    event.stopPropagation();
  }

  #endSearch() {
    this.search.blur();
    Object.assign(this.search, { value: "", hidden: true });
    this.diseases.open = Boolean(this.diseases.querySelector(":checked"));
    this.#filter();
  }
}
