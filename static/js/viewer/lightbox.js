// Photographs and the toolbar that acts on them. It sends "panechange" when another becomes active.

import { Comparison } from "./comparison.js";
import { showKeys } from "./keys.js";
import { Pane } from "./pane.js";
import { Picture } from "./picture.js";

const GREEN_ONLY = "0 1 0 0 0  0 1 0 0 0  0 1 0 0 0  0 0 0 1 0";
const UNCHANGED = "1 0 0 0 0  0 1 0 0 0  0 0 1 0 0  0 0 0 1 0";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let filters = 0;

export class Lightbox {
  switches = {};
  layers = new Set();
  enlarged = false;
  #spot = -1;

  constructor(element) {
    this.element = element;
    this.status = element.querySelector(".lightbox-status");
    this.filter = Object.assign(element.querySelector("filter"), { id: `colours-${++filters}` });
    const figures = [...element.querySelectorAll(".pane:not(.earlier)")];
    this.panes = figures.map((figure) => new Pane(figure));
    /** Resolves when every photograph is painted or has failed. */
    this.ready = Promise.all(this.panes.map((pane) => this.#open(pane)));
    if (element.dataset.compareUrl) {
      this.comparison = new Comparison(element.querySelector(".earlier"), element.dataset.compareUrl);
    }
    element.addEventListener("click", ({ target }) => this.#pressed(target.closest("button")));
    element.addEventListener("input", () => this.#apply());
    if (this.panes.length) this.activate(this.panes[0]);
  }

  #open(pane) {
    pane.element.addEventListener("pointerdown", () => this.activate(pane), true);
    pane.viewer.addHandler("canvas-click", ({ quick }) => quick && this.#clicked(pane));
    pane.viewer.addHandler("canvas-double-click", () => {
      if (this.switches.ruler) return;
      if (this.panes.length > 1) this.activate(pane, !this.enlarged);
      else this.actualSize();
    });
    return pane.open(new Picture(JSON.parse(pane.element.querySelector("script").textContent)));
  }

  #clicked(pane) {
    pane.overlay.rulerClick(pane.spot);
    this.element.dispatchEvent(new CustomEvent("paneclick"));
  }

  #pressed(button) {
    const { command, layer, switch: name } = button?.dataset ?? {};
    if (command === "keys") return showKeys(this.element.closest("[data-keys]") ?? this.element);
    if (!this.active) return;
    if (command) this[command]();
    else if (layer) this.showLayers([layer], !this.layers.has(layer));
    else if (name) this.set(name, !this.switches[name]);
  }

  say(message = "") {
    this.status.textContent = message;
  }

  /** Whoever enlarges one photograph will want the rest, so fetch them all at full size in turn. */
  async #fetchDetail() {
    for (const { picture } of [this.active, ...this.panes]) {
      if (picture.hasMoreDetail) await picture.file("full").catch(() => {});
    }
  }

  activate(pane, enlarged = this.enlarged) {
    if (pane === this.active && enlarged === this.enlarged) return;
    this.active = pane;
    this.enlarged = enlarged;
    if (enlarged) this.detail ??= this.#fetchDetail();
    else Object.assign(this.switches, { compare: false, flicker: false });
    this.element.classList.toggle("enlarged", enlarged);
    for (const each of this.panes) each.element.classList.toggle("active", each === pane);
    for (const each of this.panes) each.resize();
    this.say();
    this.#apply();
    this.#compare();
    this.element.dispatchEvent(new CustomEvent("panechange"));
  }

  set(name, on) {
    const comparing = name === "compare" || name === "flicker";
    if (comparing) {
      this.activate(this.active, true);
      Object.assign(this.switches, { compare: false, flicker: false });
    }
    this.switches[name] = on;
    this.say();
    if (on && name === "ring" && !this.active.overlay.fovea) this.say(this.status.dataset.noFovea);
    else if (on && ["ring", "ruler"].includes(name) && !this.active.frame.disc) this.say(this.status.dataset.noDisc);
    this.#apply();
    if (comparing) this.#compare();
  }

  showLayers(names, shown) {
    for (const name of names) shown ? this.layers.add(name) : this.layers.delete(name);
    this.#apply();
  }

  async #compare() {
    const message = await this.comparison?.show(this.active, this.switches).catch(() => this.status.dataset.failed);
    if (message) this.say(message);
    this.#apply();
  }

  #level(name) {
    return this.element.querySelector(`[data-level="${name}"]`);
  }

  /** Make the panes and the toolbar show the present settings. */
  #apply() {
    const { redFree, enhanced, ring, ruler } = this.switches;
    const [brightness, gamma] = ["brightness", "gamma"].map((name) => 2 ** this.#level(name).value);
    this.filter.firstElementChild.setAttribute("values", redFree ? GREEN_ONLY : UNCHANGED);
    for (const curve of this.filter.lastElementChild.children) {
      curve.setAttribute("amplitude", brightness);
      curve.setAttribute("exponent", (redFree ? 0.8 : 1) / gamma);
    }
    const filter = redFree || brightness !== 1 || gamma !== 1 ? `url(#${this.filter.id})` : "";
    for (const pane of [...this.panes, this.comparison?.pane].filter((each) => each?.frame)) {
      pane.view.style.filter = filter;
      pane.paint(Boolean(enhanced));
      pane.overlay.showRing(ring);
      pane.overlay.showRuler(Boolean(ruler));
      pane.overlay.measureTo(pane.spot);
    }
    for (const pane of this.panes) pane.overlay.showLayers(this.layers);
    for (const button of this.element.querySelectorAll("[data-switch], [data-layer]")) {
      const { layer, switch: name } = button.dataset;
      button.ariaPressed = layer ? this.layers.has(layer) : Boolean(this.switches[name]);
    }
  }

  /** An arrow key pans a view that is zoomed in. Returns whether the key was used. */
  pan(key) {
    if (!(key in ARROWS) || !this.active || this.active.fitted) return false;
    this.active.panBy(...ARROWS[key].map((step) => step * 0.4));
    return true;
  }

  close() {
    this.comparison?.close();
    for (const pane of this.panes) pane.close();
  }

  // The toolbar's commands.

  nextPane(step = 1) {
    const from = this.enlarged ? this.panes.indexOf(this.active) : step > 0 ? -1 : this.panes.length;
    const next = this.panes[from + step];
    this.active.fit(true);
    this.activate(next ?? this.active, Boolean(next));
  }

  previousPane() {
    this.nextPane(-1);
  }

  overview() {
    this.activate(this.active, false);
    for (const pane of this.panes) {
      pane.overlay.showSpot(null);
      pane.fit(true);
    }
  }

  fit() {
    this.active.fit();
  }

  /** Under the pointer, or else at the fovea. */
  actualSize() {
    const pane = this.active;
    const actual = 1 / devicePixelRatio;
    if (Math.abs(pane.scale(false) - actual) < 0.001) return pane.fit();
    const point = pane.fitted && !pane.element.matches(":hover") ? (pane.overlay.fovea ?? pane.spot) : pane.spot;
    this.activate(pane, this.panes.length > 1);
    return pane.look(point, actual);
  }

  zoomIn() {
    this.active.zoomBy(1.5);
  }

  zoomOut() {
    this.active.zoomBy(1 / 1.5);
  }

  #nudge(name, steps) {
    this.#level(name).stepUp(steps);
    this.#apply();
  }

  darker() {
    this.#nudge("brightness", -1);
  }

  brighter() {
    this.#nudge("brightness", 1);
  }

  lessGamma() {
    this.#nudge("gamma", -1);
  }

  moreGamma() {
    this.#nudge("gamma", 1);
  }

  reset() {
    this.#level("brightness").value = this.#level("gamma").value = 0;
    Object.assign(this.switches, { redFree: false, enhanced: false });
    this.#apply();
  }

  moveRing() {
    this.active.overlay.fovea = this.active.spot;
    this.active.overlay.showRuler(false);
    this.set("ring", true);
  }

  findings() {
    const names = [...this.element.querySelectorAll("[data-finding]")].map((button) => button.dataset.layer);
    this.showLayers(names, !names.some((name) => this.layers.has(name)));
  }

  /** Steps through the active photograph's lesions, and then on to the next photograph's. */
  nextSpot(step = 1) {
    const spots = this.panes.flatMap((pane) => pane.frame.spots.map((spot) => ({ pane, spot })));
    if (!spots.length) return this.say(this.status.dataset.noSpots);
    if (spots[this.#spot]?.pane === this.active) this.#spot = (this.#spot + step + spots.length) % spots.length;
    else this.#spot = Math.max(0, spots.findIndex(({ pane }) => pane === this.active));
    const { pane, spot } = spots[this.#spot];
    this.activate(pane, this.panes.length > 1);
    for (const each of this.panes) each.overlay.showSpot(each === pane ? spot : null);
    const span = Math.max(2.5 * pane.overlay.discDiameter, 4 * spot.radius);
    pane.look(spot, pane.view.clientHeight / span);
    return this.say(`${this.#spot + 1} / ${spots.length} · ${spot.label}`);
  }

  previousSpot() {
    this.nextSpot(-1);
  }
}
