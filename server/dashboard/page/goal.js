// What a session is after, and how far it has come.

import { formatNumber } from "./format.js";

/** @import { Constraint, Numeric, Progress, Spec } from "./messages.js" */

/** @param {Spec} spec */
export const objectiveOf = (spec) => spec.objectives[0].metric;

/** @param {Spec} spec */
export const maximizes = (spec) => spec.objectives[0].direction === "DIRECTION_MAXIMIZE";

/** @param {Spec} spec */
export const formatGoal = (spec) =>
  `${maximizes(spec) ? "Maximize" : "Minimize"} ${objectiveOf(spec)}`;

/**
 * How many trials have a result, imported ones included.
 * @param {Progress} progress
 */
export const resultsOf = (progress) => Number(progress.completed) + Number(progress.failed);

/** @param {Progress} progress */
export const trialsOf = (progress) =>
  resultsOf(progress) + +progress.running + +progress.queued + +progress.abandoned;

/** @typedef {{lower: number, upper: number}} Limits Infinite where there is none. */

/** Those of an entry in Trial.constraints. */
export const AT_MOST_ZERO = { lower: -Infinity, upper: 0 };

/**
 * @param {Spec} spec
 * @param {string} metric
 * @returns {Limits}
 */
export function limitsOf(spec, metric) {
  /** @type {Partial<Constraint>} */
  const { lower, upper } = spec.constraints.find((each) => each.metric === metric) ?? {};
  return { lower: Number(lower ?? -Infinity), upper: Number(upper ?? Infinity) };
}

/**
 * @param {Limits} limits
 * @param {Numeric} value
 */
export const breaks = ({ lower, upper }, value) => Number(value) < lower || Number(value) > upper;

/**
 * Empty if there are none.
 * @param {Limits} limits
 */
export function formatLimits({ lower, upper }) {
  if (lower === -Infinity) return upper === Infinity ? "" : `≤ ${formatNumber(upper)}`;
  if (upper === Infinity) return `≥ ${formatNumber(lower)}`;
  return `from ${formatNumber(lower)} to ${formatNumber(upper)}`;
}
