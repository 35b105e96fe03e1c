// What is drawn over a photograph: the machine's layers, the ring, the ruler and graders' marks.

const SVG = "http://www.w3.org/2000/svg";
const DISCS_ACROSS_FIELD = 7.5; // of a 45° photograph
const decimal = new Intl.NumberFormat(document.documentElement.lang, {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

function circle(element, at, radius) {
  return set(element, { cx: at?.x ?? 0, cy: at?.y ?? 0, r: at ? radius : 0 });
}

export class Overlay {
  #ruler = null;

  constructor(pane) {
    this.group = pane.querySelector(".pane-overlay > g");
    this.part = (name) => pane.querySelector(`[data-part="${name}"]`);
  }

  open(frame) {
    this.frame = frame;
    this.fovea = frame.fovea;
    const field = 2 * frame.field_of_view?.radius || Math.min(frame.width, frame.height);
    this.discDiameter = 2 * frame.disc?.radius || field / DISCS_ACROSS_FIELD;
    this.showMarks(frame.marks ?? []);
  }

  place(origin, scale) {
    set(this.group, { transform: `translate(${origin.x} ${origin.y}) scale(${scale})` });
  }

  /** A layer is fetched the first time it is shown. */
  showLayers(names) {
    const { layers, width, height } = this.frame;
    const holder = this.part("layers");
    for (const [name, href] of Object.entries(layers)) {
      let image = holder.querySelector(`[data-name="${name}"]`);
      if (!image && names.has(name)) {
        image = document.createElementNS(SVG, "image");
        holder.append(set(image, { href, width, height, preserveAspectRatio: "none", "data-name": name }));
      }
      image?.toggleAttribute("hidden", !names.has(name));
    }
  }

  showRing(shown) {
    circle(this.part("ring"), shown ? this.fovea : null, this.discDiameter);
  }

  showSpot(spot) {
    circle(this.part("spot"), spot, spot?.radius + this.discDiameter / 8);
  }

  showMarks(marks) {
    const drawn = marks.map((mark) => circle(document.createElementNS(SVG, "circle"), mark, this.discDiameter / 5));
    this.part("marks").replaceChildren(...drawn);
  }

  showRuler(shown) {
    if (shown === Boolean(this.#ruler)) return;
    this.#ruler = shown ? { from: this.fovea, clicks: 0 } : null;
    this.part("ruler").toggleAttribute("hidden", true);
    this.part("distance").hidden = true;
  }

  /** One click starts a measurement and the next ends it. */
  rulerClick(point) {
    if (!this.#ruler) return;
    if (this.#ruler.clicks === 1) {
      this.measureTo(point);
      this.#ruler.clicks = 2;
    } else {
      this.#ruler = { from: point, clicks: 1 };
      this.measureTo(point);
    }
  }

  measureTo(to) {
    if (!this.#ruler?.from || this.#ruler.clicks === 2) return;
    const { from } = this.#ruler;
    set(this.part("ruler"), { x1: from.x, y1: from.y, x2: to.x, y2: to.y }).removeAttribute("hidden");
    const distance = this.part("distance");
    const length = Math.hypot(to.x - from.x, to.y - from.y) / this.discDiameter;
    distance.textContent = `${this.frame.disc ? "" : "≈ "}${decimal.format(length)} ${distance.dataset.unit}`;
    distance.hidden = false;
  }
}
