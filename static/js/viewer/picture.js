// A photograph's pixels, cut into tiles as OpenSeadragon asks for them.

import { backgroundOf, enhance } from "./enhance.js";

const TILE = 1024;
const DISPLAY_SIDE = 1600;

export class Picture {
  #files = {};
  #bitmaps = {};
  #background;
  #closing = new AbortController();

  /** `about` comes from `processing.viewing.describe`. */
  constructor(about) {
    this.about = about;
  }

  /** Download "display" or "full" without decoding it. */
  file(size) {
    const options = { signal: this.#closing.signal, headers: { "X-Background": "1" } };
    this.#files[size] ??= fetch(this.about[size], options).then((response) => {
      if (!response.ok) throw new Error(`The picture answered ${response.status}`);
      return response.blob();
    });
    return this.#files[size].catch((error) => {
      delete this.#files[size];
      throw error;
    });
  }

  async bitmap(size) {
    const file = await this.file(size);
    return (this.#bitmaps[size] ??= createImageBitmap(file));
  }

  get hasMoreDetail() {
    return Math.max(this.about.width, this.about.height) > DISPLAY_SIDE;
  }

  /** `matrix` lays this picture on `frame`, which is another photograph of the eye. */
  tileSource({ enhanced, frame = this.about, matrix = new DOMMatrix() }) {
    const maxLevel = Math.ceil(Math.log2(Math.max(frame.width, frame.height)));
    const source = new OpenSeadragon.TileSource({
      width: frame.width,
      height: frame.height,
      tileSize: TILE,
      tileOverlap: 1,
      minLevel: Math.min(maxLevel, 9),
      maxLevel,
    });
    const name = `${this.about.id}/${frame.id}/${enhanced}`;
    source.getTileUrl = (level, x, y) => `${name}/${level}/${x}/${y}`;
    source.hasTransparency = () => false;
    source.downloadTileAbort = () => {};
    source.downloadTileStart = (job) => {
      const { level, x, y } = job.tile;
      const size = source.getTileBounds(level, x, y, true);
      const corner = [x, y].map((index) => (index ? 1 - index * TILE : 0));
      const onTile = new DOMMatrix().translate(...corner).scale(source.getLevelScale(level)).multiply(matrix);
      this.#tile(size, onTile, enhanced).then(
        (context) => job.finish(context, null, "context2d"),
        (error) => this.#closing.signal.aborted || job.fail(error.message, null),
      );
    };
    return source;
  }

  async #tile(size, onTile, enhanced) {
    const side = Math.hypot(onTile.a, onTile.b) * Math.max(this.about.width, this.about.height);
    const bitmap = await this.bitmap(this.hasMoreDetail && side > DISPLAY_SIDE ? "full" : "display");
    const paint = (image) => {
      const canvas = Object.assign(document.createElement("canvas"), {
        width: Math.ceil(size.width),
        height: Math.ceil(size.height),
      });
      const context = canvas.getContext("2d", { willReadFrequently: enhanced });
      context.imageSmoothingQuality = "medium";
      context.setTransform(onTile);
      context.drawImage(image, 0, 0, this.about.width, this.about.height);
      return context;
    };
    const tile = paint(bitmap);
    if (enhanced) {
      this.#background ??= backgroundOf(await this.bitmap("display"));
      enhance(tile, paint(this.#background));
    }
    return tile;
  }

  close() {
    this.#closing.abort();
    for (const bitmap of Object.values(this.#bitmaps)) bitmap.then((open) => open.close(), () => {});
  }
}
