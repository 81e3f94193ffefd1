// The axis of values in a plot of curves. It keeps diverged curves, and the transient at a curve's
// start, from flattening the others.

import { axis, plottable, roundToOneDigit } from "../common/charts.js";
import { html } from "../common/dom.js";
import { logScaleControl, suitsLogarithm } from "../common/value_axis.js";

/** @import { Line } from "./curve_kinds.js" */
/** @typedef {[low: number, high: number]} Range */

// These are display choices that were not tuned. The body of a curve is its values without this
// share at either end.
const TAIL = 0.1;
// The usual range holds even if all but this share of the curves diverge.
const SOUND_SHARE = 1 / 3;
// A value is distant if it lies outside the usual range by this many times the range's width.
const REACH = 4;
// The room at each end of a linear axis, as a share of its length.
const MARGIN = 0.03;

/** @type {(a: number, b: number) => number} */
const ascending = (a, b) => a - b;

/** @type {(numbers: number[]) => Range} */
const rangeOf = (numbers) => [Math.min(...numbers), Math.max(...numbers)];

/** @type {(sorted: number[], share: number) => number} */
const fromBelow = (sorted, share) => sorted[Math.floor(share * (sorted.length - 1))];

/** @type {(sorted: number[], share: number) => number} */
const fromAbove = (sorted, share) => sorted[Math.ceil((1 - share) * (sorted.length - 1))];

/**
 * Three nested ranges of the lines' values, or nothing if no value can be drawn: the usual one, the
 * one without distant values, and the whole. The end of the best curve is always usual.
 * @param {Line[]} lines
 * @param {boolean} log
 * @returns {Record<"usual" | "near" | "whole", Range> | undefined}
 */
function rangesOf(lines, log) {
  /** @param {number[]} values */
  const drawable = (values) =>
    values
      .filter((value) => Number.isFinite(value) && (!log || value > 0))
      .map((value) => plottable(value, log));
  /** @param {Line[]} some */
  const endsOf = (some) => drawable(some.flatMap(({ values }) => values.slice(-1)));
  const sorted = lines
    .map(({ values }) => drawable(values).sort(ascending))
    .filter(({ length }) => length > 0);
  if (sorted.length === 0) return undefined;

  const lows = sorted.map((values) => fromBelow(values, TAIL)).sort(ascending);
  const highs = sorted.map((values) => fromAbove(values, TAIL)).sort(ascending);
  const bestEnds = endsOf(lines.filter(({ kind }) => kind === "best"));
  const usual = rangeOf([fromAbove(lows, SOUND_SHARE), fromBelow(highs, SOUND_SHARE), ...bestEnds]);

  const warp = log ? Math.log : Number;
  const [low, high] = usual.map(warp);
  const reach = REACH * (high - low) || Infinity;
  const extremes = sorted.flatMap(rangeOf);
  // A curve that diverges passes through every value, so only these few of each curve count.
  const near = [...extremes, ...lows, ...highs, ...endsOf(lines)].filter(
    (value) => warp(value) >= low - reach && warp(value) <= high + reach,
  );
  return { usual, near: rangeOf(near), whole: rangeOf(extremes) };
}

/**
 * Widens a range a little, so that no curve runs along the plot's edge and no axis is empty.
 * @param {Range} range
 * @param {boolean} log
 * @returns {Range}
 */
function widen([low, high], log) {
  if (log && low === high) return [low / 2, high * 2];
  if (log) return [roundToOneDigit(low, Math.floor), roundToOneDigit(high, Math.ceil)];
  // Chart.js cannot place ticks between numbers that differ only in their last digits.
  const least = plottable(1e-9 * Math.abs(low), true);
  const margin = Math.max(MARGIN * (high - low || Math.abs(low) || 1), least);
  return [plottable(low - margin, false), plottable(high + margin, false)];
}

/**
 * @typedef {object} CurveAxis
 * @property {Range} range
 * @property {boolean} log
 * @property {(title: string) => object} options For Chart.js.
 */

/**
 * Makes the checkboxes of the axis.
 * @param {() => void} onChange
 */
export function curveScale(onChange) {
  const logScale = logScaleControl(onChange);
  const showsAll = html("input", { type: "checkbox", onchange: onChange });
  const distant = html("label", {}, showsAll, "Show distant values");

  /**
   * @param {Line[]} lines
   * @returns {CurveAxis}
   */
  function fit(lines) {
    const [linear, logarithmic] = [rangesOf(lines, false), rangesOf(lines, true)];
    const isPositive = linear !== undefined && linear.usual[0] > 0;
    const spansDecades = logarithmic !== undefined && suitsLogarithm(logarithmic.near);
    const log = logScale.choose(isPositive, spansDecades);
    const { near, whole } = (log ? logarithmic : linear) ?? { near: [0, 1], whole: [0, 1] };
    const usualView = widen(near, log);
    distant.hidden = whole[0] >= usualView[0] && whole[1] <= usualView[1];
    const [min, max] = showsAll.checked ? widen(whole, log) : usualView;
    return {
      range: [min, max],
      log,
      options: (title) => axis(title, { log, min, max, ticks: { includeBounds: false } }),
    };
  }

  return { controls: [logScale.element, distant], fit };
}
