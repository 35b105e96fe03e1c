// One photograph that pans and zooms. Points and lengths are pixels of the original.

import { Overlay } from "./overlay.js";

const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
const OPTIONS = {
  drawer: "canvas",
  showNavigationControl: false,
  keyboardNavEnabled: false,
  tabIndex: "",
  autoResize: false,
  immediateRender: true,
  animationTime: still ? 0 : 0.3,
  zoomPerScroll: 1.3,
  maxZoomPixelRatio: 4,
  minZoomImageRatio: 0.7,
  visibilityRatio: 0.4,
  gestureSettingsMouse: { clickToZoom: false },
  gestureSettingsTouch: { dblClickToZoom: false },
  gestureSettingsPen: { clickToZoom: false },
};
const percent = new Intl.NumberFormat(document.documentElement.lang, { style: "percent" });

// OpenSeadragon adds an inline style, which the content policy forbids, unless it finds one like this.
// Outside the HTML namespace it is inert.
const decoy = document.createElementNS(null, "style");
decoy.setAttribute("data-openseadragon-mobile-css", "");
document.head.append(decoy);

export class Pane {
  #pointer = null;
  #fitted = true;
  #drawn = [];
  #sizes = new ResizeObserver(() => this.resize());

  constructor(element) {
    this.element = element;
    this.view = element.querySelector(".pane-view");
    this.viewer = OpenSeadragon({ ...OPTIONS, element: this.view });
    this.viewport = this.viewer.viewport;
    this.overlay = new Overlay(element);
    this.viewer.addHandler("viewport-change", () => this.#moved());
    this.viewer.addHandler("tile-load-failed", () => this.#fail());
    for (const gesture of ["canvas-drag", "canvas-scroll", "canvas-pinch"]) {
      this.viewer.addHandler(gesture, () => (this.#fitted = false));
    }
    element.addEventListener("pointermove", (event) => this.#point(event), true);
    element.addEventListener("pointerdown", (event) => this.#point(event), true);
    element.addEventListener("pointerleave", () => (this.#pointer = null));
    this.#sizes.observe(element);
  }

  part(name) {
    return this.element.querySelector(`[data-part="${name}"]`);
  }

  /** Resolves once the photograph is painted, or has failed. `placing` is as for `tileSource`. */
  async open(picture, placing = {}) {
    this.picture = picture;
    this.frame = placing.frame ?? picture.about;
    this.#drawn = [];
    this.viewer.world.removeAll();
    this.overlay.open(this.frame);
    const { plain } = await this.add(picture, placing);
    this.fit(true);
    await picture.bitmap("display").catch(() => this.#fail());
    if (this.failed) return;
    await new Promise((painted) => {
      plain.whenFullyLoaded(painted);
      this.viewer.addOnceHandler("tile-load-failed", painted);
    });
  }

  /** Lay a picture over those already here. */
  async add(picture, placing, shown = true) {
    const [plain, enhanced] = await Promise.all(
      [false, true].map((enhanced) => new Promise((done) => {
        const tileSource = picture.tileSource({ ...placing, enhanced });
        this.viewer.addTiledImage({ tileSource, opacity: 0, success: ({ item }) => done(item) });
      })),
    );
    const drawn = { plain, enhanced, shown };
    this.#drawn.push(drawn);
    this.paint();
    return drawn;
  }

  paint(enhancing = this.enhancing) {
    this.enhancing = enhancing;
    for (const { plain, enhanced, shown } of this.#drawn) {
      plain.setOpacity(shown ? 1 : 0);
      enhanced.setOpacity(shown && enhancing ? 1 : 0);
    }
  }

  get failed() {
    return !this.element.querySelector(".pane-failure").hidden;
  }

  #fail() {
    this.element.querySelector(".pane-failure").hidden = false;
  }

  /** Screen pixels for each pixel of the original. */
  scale(now = true) {
    return (this.viewport.getZoom(now) * this.viewport.getContainerSize().x) / this.frame.width;
  }

  get centre() {
    return this.viewport.getCenter(true).times(this.frame.width);
  }

  /** Under the pointer if it is here, or else in the middle of the view. */
  get spot() {
    return this.#pointer ? this.viewport.pointFromPixel(this.#pointer, true).times(this.frame.width) : this.centre;
  }

  get fitted() {
    return this.#fitted;
  }

  /** Fill the pane with the retina, leaving out the camera's black surround. */
  fit(atOnce = false) {
    const { width, height, field_of_view: field } = this.frame;
    let box = new OpenSeadragon.Rect(0, 0, width, height);
    if (field) {
      const { x, y, radius } = field;
      box = box.intersection(new OpenSeadragon.Rect(x - radius, y - radius, 2 * radius, 2 * radius)) ?? box;
    }
    this.#fitted = true;
    this.viewport.fitBounds(box.times(1 / width), atOnce);
    this.#moved();
  }

  look(point, scale, atOnce = false) {
    this.#fitted = false;
    this.#pointer = null;
    this.viewport.zoomTo((scale * this.frame.width) / this.viewport.getContainerSize().x, null, atOnce);
    this.viewport.panTo(new OpenSeadragon.Point(point.x, point.y).divide(this.frame.width), atOnce);
  }

  zoomBy(factor) {
    this.#fitted = false;
    this.viewport.zoomBy(factor, this.spot.divide(this.frame.width));
    this.viewport.applyConstraints();
  }

  /** In shares of the view's width and height. */
  panBy(across, down) {
    const { width, height } = this.viewport.getBounds();
    this.#pointer = null;
    this.viewport.panBy(new OpenSeadragon.Point(across * width, down * height));
    this.viewport.applyConstraints();
  }

  /** Follow the element's size. A fitted view stays fitted, and any other keeps its scale. */
  resize() {
    const size = new OpenSeadragon.Point(this.view.clientWidth, this.view.clientHeight);
    if (!size.x || !size.y || size.equals(this.viewport.getContainerSize())) return;
    const before = this.frame && [this.centre, this.scale()];
    this.viewport.resize(size, false);
    if (before && this.#fitted) this.fit(true);
    else if (before) this.look(...before, true);
    this.viewer.forceRedraw();
  }

  #point({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    this.#pointer = new OpenSeadragon.Point(clientX - left, clientY - top);
    if (this.frame) this.overlay.measureTo(this.spot);
  }

  #moved() {
    if (!this.frame) return;
    const scale = this.scale();
    this.overlay.place(this.viewport.pixelFromPoint(new OpenSeadragon.Point(0, 0), true), scale);
    this.overlay.measureTo(this.spot);
    this.part("zoom").textContent = percent.format(scale * devicePixelRatio);
  }

  close() {
    this.#sizes.disconnect();
    this.viewer.destroy();
    this.picture?.close();
  }
}
