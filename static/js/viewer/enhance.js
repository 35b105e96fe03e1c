// Local contrast: each pixel's difference from the retina around it, magnified and evenly lit.

const SURROUND = 36; // a pixel whose channels sum to less lies outside the field
const TONE = [168, 104, 64];
const GAINS = [2.4, 3, 1.5]; // green holds the detail, and blue mostly noise

function shrunk(image, width) {
  const canvas = new OffscreenCanvas(width, Math.ceil((width * image.height) / image.width));
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return context;
}

function pixelsOf(context) {
  return context.getImageData(0, 0, context.canvas.width, context.canvas.height);
}

/** The surround is made transparent first, so that it does not darken the rim's average. */
export function backgroundOf(bitmap) {
  const small = shrunk(bitmap, 384);
  const pixels = pixelsOf(small);
  const { data } = pixels;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] + data[at + 1] + data[at + 2] < SURROUND) data[at + 3] = 0;
  }
  small.putImageData(pixels, 0, 0);
  return shrunk(shrunk(small.canvas, 24).canvas, 192).canvas;
}

export function enhance(tile, background) {
  const pixels = pixelsOf(tile);
  const { data } = pixels;
  const around = pixelsOf(background).data;
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] + data[at + 1] + data[at + 2] < SURROUND) continue;
    const lift = TONE[1] / (around[at + 1] + 30);
    for (let channel = 0; channel < 3; channel++) {
      data[at + channel] = TONE[channel] + lift * GAINS[channel] * (data[at + channel] - around[at + channel]);
    }
  }
  tile.putImageData(pixels, 0, 0);
}
