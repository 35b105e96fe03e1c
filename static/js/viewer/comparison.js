// The same eye at the earlier visit: beside today's with linked zoom, or flickering over it.

import { Pane } from "./pane.js";
import { Picture } from "./picture.js";

const FLICKER_MS = 450; // about one cycle a second, well under the rate that provokes seizures

export class Comparison {
  #found = new Map();
  #stop = () => {};
  #turn = 0;

  /** `url` answers, for `?photograph=`, with the earlier picture and how it lies on that one. */
  constructor(element, url) {
    this.element = element;
    this.url = url;
  }

  #earlier(pane) {
    if (!this.#found.has(pane)) {
      const found = fetch(`${this.url}?photograph=${pane.frame.id}`).then(async (response) => {
        const { picture, matrix, message } = await response.json();
        const placing = matrix && { frame: pane.frame, matrix: new DOMMatrix(matrix) };
        return { picture: picture && new Picture(picture), placing, message };
      });
      found.catch(() => this.#found.delete(pane));
      this.#found.set(pane, found);
    }
    return this.#found.get(pane);
  }

  /** Resolves to what the grader should be told. */
  async show(pane, { compare, flicker }) {
    const turn = ++this.#turn;
    this.#stop();
    this.#stop = () => {};
    const earlier = compare || flicker ? await this.#earlier(pane) : {};
    if (turn !== this.#turn) return undefined;
    const flickers = flicker && earlier.placing;
    this.element.hidden = !earlier.picture || Boolean(flickers);
    pane.resize();
    if (flickers) await this.#flicker(pane, earlier, turn);
    else if (earlier.picture) this.#beside(pane, earlier);
    return earlier.message;
  }

  #beside(pane, { picture, placing }) {
    const beside = (this.pane ??= new Pane(this.element));
    beside.resize();
    beside.enhancing = pane.enhancing;
    beside.part("title").textContent = picture.about.title;
    beside.open(picture, placing ?? {});
    if (!placing) return;
    // The pane last touched leads, and the other follows it frame by frame.
    let [leader, follower] = [pane, beside];
    const follow = () => {
      const apart = leader.centre.distanceTo(follower.centre) > 0.01 || Math.abs(leader.scale() - follower.scale()) > 1e-6;
      if (apart) follower.look(leader.centre, leader.scale(), true);
      frame = requestAnimationFrame(follow);
    };
    let frame = requestAnimationFrame(follow);
    const touched = ({ target }) => {
      [leader, follower] = this.element.contains(target) ? [beside, pane] : [pane, beside];
    };
    const listening = new AbortController();
    for (const type of ["pointerdown", "wheel", "keydown"]) {
      document.addEventListener(type, touched, { capture: true, passive: true, signal: listening.signal });
    }
    this.#stop = () => {
      cancelAnimationFrame(frame);
      listening.abort();
    };
  }

  async #flicker(pane, earlier, turn) {
    const drawn = await (earlier.drawn ??= pane.add(earlier.picture, earlier.placing, false));
    if (turn !== this.#turn) return;
    const show = (shown) => {
      drawn.shown = shown;
      pane.paint();
      pane.part("title").textContent = shown ? earlier.picture.about.title : pane.frame.title;
    };
    const timer = setInterval(() => show(!drawn.shown), FLICKER_MS);
    this.#stop = () => {
      clearInterval(timer);
      show(false);
    };
  }

  close() {
    this.#turn++;
    this.#stop();
    this.pane?.close();
    for (const found of this.#found.values()) found.then(({ picture }) => picture?.close(), () => {});
  }
}
