// Paints a contour's grid as bands of color. Patterns show where a limit breaks, and where the
// model is unsure.

import { plottable } from "../common/charts.js";
import { needsLogarithm } from "../front/log_scale.js";

/** @import { Contour } from "./importance_messages.js" */

/** From the least values to the greatest. Their lightness rises, so they also read in gray. */
export const BAND_COLORS = [
  [52, 48, 120],
  [54, 78, 146],
  [48, 108, 160],
  [44, 136, 162],
  [54, 162, 154],
  [104, 186, 138],
  [168, 206, 126],
  [230, 224, 140],
];
// The model is unsure where its standard deviation is more than this many bands. Not tuned: beyond
// it, the true value is often not even in a neighbouring band.
const UNSURE_BANDS = 1;
// The patterns, in CSS pixels. importance.css repeats them in the legend.
const [STRIPE_PERIOD, STRIPE_WIDTH, DOT_PERIOD, DOT_WIDTH] = [9, 2.5, 6, 2];
const [STRIPE_COLOR, DOT_COLOR] = [
  [235, 64, 82],
  [255, 255, 255],
];
const EDGE_SHADE = 0.8;

/**
 * Divides the range of the values into equal bands.
 * @param {Contour} contour
 */
export function bandsOf({ values }) {
  const known = values.map(Number).filter(Number.isFinite);
  const log = needsLogarithm(known);
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const ends = [Math.min(...known), Math.max(...known)];
  const [low, high] = ends.map((end) => warp(plottable(end, log)));
  const width = (high - low) / BAND_COLORS.length;
  return {
    isEmpty: known.length === 0,
    /** @param {number} level From 0 to the number of bands. */
    valueAt: (level) => unwarp(low + level * width),
    /** @param {number} value */
    levelOf: (value) => (width > 0 ? (warp(value) - low) / width : 0 * value),
    /** @type {(value: number, deviation: number) => boolean} */
    isUnsure: (value, deviation) => deviation / (log ? value : 1) > UNSURE_BANDS * width,
  };
}

/**
 * Between which of the grid's lines a pixel lies, and what part of the way to the second.
 * @typedef {{before: number, after: number, part: number}} Cell
 */

/**
 * @param {number[]} lines The pixels of the grid's lines, rising or falling.
 * @param {number} pixel
 * @param {boolean} hasLevels If so, nothing lies between the lines, and the nearest is taken.
 * @returns {Cell}
 */
export function cellAt(lines, pixel, hasLevels) {
  const sign = Math.sign(lines[lines.length - 1] - lines[0]);
  const passed = lines.findLastIndex((line) => sign * line <= sign * pixel);
  const before = Math.max(passed, 0);
  const after = Math.min(passed + 1, lines.length - 1);
  const part = after > before ? (pixel - lines[before]) / (lines[after] - lines[before]) : 0;
  return { before, after, part: hasLevels ? Math.round(part) : part };
}

/**
 * Interpolates between the four nodes around a pixel. It gives NaN if the nearest node is NaN, and
 * leaves out any other that is.
 * @param {number[]} grid
 * @param {number} columns
 * @param {Cell} x
 * @param {Cell} y
 */
export function interpolate(grid, columns, x, y) {
  /** @type {(first: number, second: number, part: number) => number} */
  const mix = (first, second, part) => {
    const mixed = first + part * (second - first);
    return Number.isNaN(mixed) ? (part < 0.5 ? first : second) : mixed;
  };
  const [below, above] = [y.before * columns, y.after * columns];
  return mix(
    mix(grid[below + x.before], grid[below + x.after], x.part),
    mix(grid[above + x.before], grid[above + x.after], x.part),
    y.part,
  );
}

/**
 * @param {Contour} contour
 * @param {Cell[]} across For each column of pixels.
 * @param {Cell[]} down For each row of pixels.
 * @param {number} density How many of these pixels make a CSS pixel.
 */
export function contourImage(contour, across, down, density) {
  const { levelOf, isUnsure } = bandsOf(contour);
  const columns = contour.x.values.length;
  const [values, deviations] = [contour.values, contour.deviations].map((all) => all.map(Number));
  const levels = values.map(levelOf);
  const feasible = contour.feasible.map(Number);
  const image = new ImageData(across.length, down.length);
  const bandsAbove = new Int8Array(across.length).fill(-1);
  down.forEach((y, row) => {
    across.forEach((x, column) => {
      const level = interpolate(levels, columns, x, y);
      if (Number.isNaN(level)) return;
      const band = Math.min(Math.max(Math.floor(level), 0), BAND_COLORS.length - 1);
      const [above, left] = [bandsAbove[column], bandsAbove[column - 1] ?? -1];
      const isEdge = (above >= 0 && above !== band) || (left >= 0 && left !== band);
      bandsAbove[column] = band;
      const onStripe =
        ((column + row) / density) % STRIPE_PERIOD < STRIPE_WIDTH &&
        interpolate(feasible, columns, x, y) < 0.5;
      const onDot =
        (column / density) % DOT_PERIOD < DOT_WIDTH &&
        (row / density) % DOT_PERIOD < DOT_WIDTH &&
        isUnsure(interpolate(values, columns, x, y), interpolate(deviations, columns, x, y));
      const tint = onDot ? DOT_COLOR : onStripe ? STRIPE_COLOR : BAND_COLORS[band];
      const shade = isEdge && !onDot && !onStripe ? EDGE_SHADE : 1;
      const at = 4 * (row * across.length + column);
      for (let i = 0; i < 3; i++) image.data[at + i] = shade * tint[i];
      image.data[at + 3] = 255;
    });
  });
  const canvas = new OffscreenCanvas(image.width, image.height);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
