// Shades the square of expectation parameters by the expected value.

import { html } from "../common/dom.js";

const PIXELS = 420;
const BANDS = 12;
// A green that shows on a light and on a dark page.
const SHADE = [40, 170, 135];
/** The opacity of the best band, out of 255. */
const DEEPEST = 95;

/**
 * Returns the picture as a data URL, darkest where the expected value is best. That value is linear
 * in each parameter, so interpolating between the vertices gives it exactly.
 * @param {import("../server/distribution_messages.js").CriticalPoint[]} vertices
 * @param {boolean} maximize
 */
export function backdrop(vertices, maximize) {
  const values = vertices.map(({ value }) => value);
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const merits = [0, 0, 0, 0];
  for (const { expectation, value } of vertices) {
    const corner = (expectation[0] > 0 ? 1 : 0) + (expectation[1] > 0 ? 0 : 2);
    merits[corner] = (maximize ? value - low : high - value) / (high - low || 1);
  }
  const image = new ImageData(PIXELS, PIXELS);
  for (let row = 0; row < PIXELS; ++row) {
    const left = merits[0] + ((merits[2] - merits[0]) * row) / PIXELS;
    const right = merits[1] + ((merits[3] - merits[1]) * row) / PIXELS;
    for (let column = 0; column < PIXELS; ++column) {
      const band = Math.floor(BANDS * (left + ((right - left) * column) / PIXELS));
      const at = 4 * (row * PIXELS + column);
      image.data.set(SHADE, at);
      image.data[at + 3] = (DEEPEST * band) / BANDS;
    }
  }
  const canvas = html("canvas", { width: PIXELS, height: PIXELS });
  canvas.getContext("2d", { willReadFrequently: true })?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}
