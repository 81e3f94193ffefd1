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
// A value is distant if it lies outside a range by this many times the range's width.
const REACH = 2;
// Among many curves, a single spike or the start of a transient gets less room than that.
const TAIL_REACH = 0.75;
// Without a best curve and this many in all, little is known of what is usual. A value is
// then distant only if it is this many times as large as the others.
const FEWEST_TO_JUDGE = 10;
const DIVERGED_FACTOR = 10;
// The room at each end of a linear axis, as a share of its length.
const MARGIN = 0.03;

/** @type {(numbers: number[]) => Range} */
const rangeOf = (numbers) => [Math.min(...numbers), Math.max(...numbers)];

/** @type {(numbers: number[], share: number) => number} */
function quantile(numbers, share) {
  return numbers.toSorted((a, b) => a - b)[Math.round(share * (numbers.length - 1))];
}

/**
 * What the axis needs to know of each line that has a value which it can show.
 * @param {Line[]} lines
 * @param {boolean} log
 */
function outlinesOf(lines, log) {
  return lines.flatMap(({ kind, values: all }) => {
    const values = all
      .filter((value) => Number.isFinite(value) && (!log || value > 0))
      .map((value) => plottable(value, log));
    if (values.length === 0) return [];
    const body = [quantile(values, TAIL), quantile(values, 1 - TAIL)];
    return { kind, body, first: values[0], last: Number(values.at(-1)), whole: rangeOf(values) };
  });
}

/**
 * The range of the lines' values, without the distant ones and with them. Nothing if no value can
 * be drawn.
 * @param {Line[]} lines
 * @param {boolean} log
 * @returns {{near: Range, whole: Range} | undefined}
 */
function rangesOf(lines, log) {
  const outlines = outlinesOf(lines, log);
  if (outlines.length === 0) return undefined;
  const warp = log ? Math.log : Number;
  /** @type {(range: Range, widths: number) => (value: number) => boolean} */
  const within = (range, widths) => {
    const [low, high] = range.map(warp);
    const reach = widths * (high - low);
    return (value) => warp(value) >= low - reach && warp(value) <= high + reach;
  };

  // Even a curve that diverges starts as the others do. So the usual range is that of the half of
  // the curves which stay nearest to a typical start, and of the best curve's end.
  const starts = outlines.map(({ first }) => first).sort((a, b) => Math.abs(a) - Math.abs(b));
  const start = warp(starts[Math.floor((starts.length - 1) / 2)]);
  /** @param {{body: number[]}} outline */
  const drift = ({ body }) => Math.max(...body.map((value) => Math.abs(warp(value) - start)));
  const calm = outlines.toSorted((a, b) => drift(a) - drift(b)).slice(0, (outlines.length + 1) / 2);
  const best = outlines.filter(({ kind }) => kind === "best");
  const usual = rangeOf([...calm.flatMap(({ body }) => body), ...best.map(({ last }) => last)]);

  const canJudge = best.length > 0 && outlines.length >= FEWEST_TO_JUDGE && usual[0] < usual[1];
  const largest = DIVERGED_FACTOR * Math.max(...usual.map(Math.abs)) || Infinity;
  const isUsual = within(usual, REACH);
  /** @param {number} value */
  const isSound = (value) => isUsual(value) || (!canJudge && Math.abs(value) <= largest);
  const sound = outlines.filter(({ body }) => body.every(isSound));
  const bodies = rangeOf([...usual, ...sound.flatMap(({ body }) => body)]);
  const tails = [...sound.flatMap(({ whole }) => whole), ...outlines.map(({ last }) => last)];
  const isNear = canJudge ? within(bodies, TAIL_REACH) : isSound;
  const near = rangeOf([...bodies, ...tails.filter(isNear)]);
  return { near, whole: rangeOf(outlines.flatMap(({ whole }) => whole)) };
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
    // A diverged curve may well be negative, but the best one must be in view.
    const outlines = outlinesOf(lines, false);
    const others = outlines.filter(({ body: [low], last }) => low <= 0 || last <= 0);
    const isPositive =
      2 * others.length < outlines.length && !others.some(({ kind }) => kind === "best");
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
