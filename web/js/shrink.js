// Scales a picture down without spoiling a see-through background, as
// tools/pictures/sprite_scale.py does. A canvas could scale it, but each browser would blur it in a
// way of its own.

const BACKGROUND_SHARE = 0.25; // of the border, for a colour to count as the background
const AREA_TOLERANCE = 0.1; // how much a sharp outline may change the figure's area
const HALF_COVERED = 128;
const OPAQUE = 255;

/** @typedef {{width: number, height: number}} Size */

/**
 * @param {Uint8ClampedArray} data
 * @param {number} at a pixel's first byte
 * @returns {number} red, green and blue, a byte each
 */
function colorAt(data, at) {
  return data[at] << 16 | data[at + 1] << 8 | data[at + 2];
}

/**
 * Makes each pixel the mean of those that it covers, weighed by their alpha. The picture is read a
 * strip at a time, since a whole photograph may not fit on a canvas.
 * @param {ImageBitmap} picture
 * @param {Size} size no larger than the picture's
 * @param {number} [key] a colour that counts as having alpha 0
 */
export function shrink(picture, { width, height }, key) {
  const small = new ImageData(width, height);
  const strip = new OffscreenCanvas(picture.width, Math.ceil(picture.height / height) + 1);
  const context = strip.getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("this browser cannot convert pictures; choose a small BMP");
  context.globalCompositeOperation = "copy";

  for (let y = 0; y < height; y++) {
    const [top, bottom] = [y, y + 1].map((row) => Math.round(row * picture.height / height));
    context.drawImage(picture, 0, -top);
    const { data } = context.getImageData(0, 0, picture.width, bottom - top);
    for (let x = 0; x < width; x++) {
      const [left, right] = [x, x + 1].map((column) => Math.round(column * picture.width / width));
      let red = 0, green = 0, blue = 0, weight = 0;
      for (let row = 0; row < bottom - top; row++) {
        for (let column = left; column < right; column++) {
          const at = 4 * (row * picture.width + column);
          const alpha = colorAt(data, at) === key ? 0 : data[at + 3];
          red += alpha * data[at];
          green += alpha * data[at + 1];
          blue += alpha * data[at + 2];
          weight += alpha;
        }
      }
      const alpha = weight / ((right - left) * (bottom - top));
      small.data.set([red / weight, green / weight, blue / weight, alpha], 4 * (y * width + x));
    }
  }
  return small;
}

/** @param {ImageData} image */
function flatBackground({ width, height, data }) {
  const border = [];
  for (let x = 0; x < width; x++) border.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) border.push(y * width, y * width + width - 1);
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const color of border.map((pixel) => colorAt(data, 4 * pixel)))
    counts.set(color, (counts.get(color) ?? 0) + 1);
  const [[color, count]] = [...counts].sort((a, b) => b[1] - a[1]);
  return count >= BACKGROUND_SHARE * border.length ? color : undefined;
}

/**
 * The background of a picture with no alpha may be the `transparent=` colour. Blended with the
 * figure it would no longer match, and would show as a fringe.
 * @param {ImageData} small what shrink() made of `picture`
 * @param {ImageBitmap} picture
 */
export function sharpenOutline(small, picture) {
  const background = flatBackground(small);
  if (background === undefined) return small;
  const figure = shrink(picture, small, background);
  const coverage = figure.data.filter((_, at) => at % 4 === 3);
  const area = coverage.reduce((sum, covered) => sum + covered, 0) / OPAQUE;
  const sharpArea = coverage.filter((covered) => covered >= HALF_COVERED).length;
  if (Math.abs(sharpArea - area) > AREA_TOLERANCE * area) return small; // thin lines would be lost

  const backgroundBytes = [background >> 16, background >> 8 & 0xff, background & 0xff];
  coverage.forEach((covered, pixel) => {
    if (covered < HALF_COVERED) figure.data.set(backgroundBytes, 4 * pixel);
    figure.data[4 * pixel + 3] = OPAQUE;
  });
  return figure;
}
