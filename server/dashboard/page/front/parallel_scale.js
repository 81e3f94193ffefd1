// The scale of one axis of the parallel coordinates.

import { plottable } from "../common/charts.js";
import { digitsWithin, formatNumber } from "../common/format.js";
import { shortName } from "../common/names.js";
import { worstShown } from "../common/value_axis.js";
import { needsLogarithm } from "./log_scale.js";
import { roundValues } from "./round_values.js";
import { isLeader } from "./trial_rows.js";

/** @import { Dimension, Row } from "./trial_rows.js" */

/**
 * A position runs from 0 at the bottom of the axis to 1 at its top.
 * @typedef {object} Scale
 * @property {(value: number) => number} positionOf An outlier is moved to the nearer end.
 * @property {(position: number) => number} valueAt Rounded, so that it reads as it is applied.
 * @property {number} step How far a key moves the end of a range.
 * @property {{value: number, text: string}[]} ticks
 */

// Display choices, neither of them tuned.
const STEPS = 20;
const MAX_LABELS = 12;

/**
 * @param {string[]} labels
 * @returns {Scale}
 */
function optionScale(labels) {
  const stride = Math.ceil(labels.length / MAX_LABELS);
  return {
    positionOf: (index) => Math.min(Math.max((index + 0.5) / labels.length, 0), 1),
    valueAt: (position) => Math.round(position * labels.length) - 0.5,
    step: 1 / labels.length,
    ticks: labels
      .map((label, value) => ({ value, text: shortName(label, 11) }))
      .filter(({ value }) => value % stride === 0),
  };
}

/**
 * The ends of a numeric axis. A metric's outliers are left out, but no leader, limit or threshold.
 * @param {Dimension} dimension
 * @param {Row[]} rows
 * @param {number} index The dimension's.
 */
function extentOf(dimension, rows, index) {
  const { role, limits, threshold } = dimension;
  const valuesOf = (/** @type {Row[]} */ some) => some.map(({ values }) => values[index]);
  const rising = valuesOf(rows)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  if (rising.length === 0) return { lower: 0, upper: 1, log: false };
  const levels = [limits?.lower, limits?.upper, threshold].map(Number);
  const needed = [...valuesOf(rows.filter(isLeader)), ...levels].filter(Number.isFinite);
  // A penalty value alone is no reason for a logarithmic scale.
  const ceiling = worstShown(rising, false);
  const log =
    dimension.log ?? needsLogarithm([...rising.filter((value) => value <= ceiling), ...needed]);
  const usual = [rising, rising.toReversed()].map((values) => worstShown(values, log));
  const spanned = role === "variable" ? rising : [...usual, ...needed];
  const [lower, upper] = [Math.min(...spanned), Math.max(...spanned)].map((end) =>
    plottable(end, log),
  );
  if (lower < upper) return { lower, upper, log };
  const margin = Math.abs(lower) / 2 || 1;
  return { lower: lower - margin, upper: upper + margin, log };
}

/**
 * @param {Dimension} dimension
 * @param {Row[]} rows
 * @param {number} index The dimension's.
 * @returns {Scale}
 */
export function scaleOf(dimension, rows, index) {
  if (dimension.labels.length > 0) return optionScale(dimension.labels);
  const { lower, upper, log } = extentOf(dimension, rows, index);
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const [bottom, span] = [warp(lower), warp(upper) - warp(lower)];
  const digits = digitsWithin({ lower, upper }, 3);
  return {
    positionOf: (value) => (warp(Math.min(Math.max(value, lower), upper)) - bottom) / span,
    valueAt: (position) => Number(unwarp(bottom + position * span).toPrecision(digits)),
    step: 1 / STEPS,
    ticks: roundValues(lower, upper, { log, whole: dimension.whole }).map((value) => ({
      value,
      text: formatNumber(value, digits),
    })),
  };
}
