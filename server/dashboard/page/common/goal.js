// Reads a session's goal, limits and progress from the API's messages.

import { formatBeside, formatExact, secondsOf } from "./format.js";
import { shortName } from "./names.js";

/** @import { Numeric, Progress, Session, Spec } from "../server/messages.js" */

/** @param {Spec} spec */
export const hasSeveralObjectives = (spec) => spec.objectives.length > 1;

/**
 * The first objective's metric, which is a trial's value.
 * @param {Spec} spec
 */
export const objectiveOf = (spec) => spec.objectives[0].metric;

/** @param {Spec} spec */
export const maximizes = (spec) => spec.objectives[0].direction === "DIRECTION_MAXIMIZE";

/**
 * Such as "Minimize mass, maximize gain".
 * @param {Spec} spec
 */
export function formatGoal({ objectives }) {
  const aims = objectives.map(({ metric, direction }) => {
    const name = objectives.length > 1 ? shortName(metric, 28) : metric;
    return direction === "DIRECTION_MAXIMIZE" ? `maximize ${name}` : `minimize ${name}`;
  });
  return aims.join(", ").replace(/^m/, "M");
}

/**
 * How many trials have a result that counts: imported ones do, and retracted ones do not.
 * @param {Progress} progress
 */
export const resultsOf = (progress) => Number(progress.completed) + Number(progress.failed);

/** @param {Progress} progress */
export const stoppedEarlyOf = (progress) => Number(progress.curves?.stoppedEarly ?? 0);

/**
 * How many trials have a value: the completed ones, apart from those that were stopped early.
 * @param {Progress} progress
 */
export const fullResultsOf = (progress) => Number(progress.completed) - stoppedEarlyOf(progress);

/** @param {Progress} progress */
export const trialsOf = (progress) =>
  [progress.running, progress.queued, progress.abandoned, progress.retracted].reduce(
    (sum, count) => sum + Number(count),
    resultsOf(progress),
  );

/**
 * Whether the two are the same session, and not two sessions that have had the same name.
 * @param {Session} one
 * @param {Session} other
 */
export const isSameSession = (one, other) => one.uid === other.uid;

/** @type {(session: Session, time: string) => number} */
export const secondsSinceChange = ({ updateTime }, time) =>
  Math.max(0, Date.parse(time) - Date.parse(updateTime)) / 1000;

/**
 * The session's elapsed seconds at `time`. Progress.elapsed counts only up to the last change.
 * @param {Session} session
 * @param {string} time
 */
export const elapsedAt = (session, time) =>
  secondsOf(session.progress.elapsed) +
  (session.progress.running === "0" ? 0 : secondsSinceChange(session, time));

/**
 * Formats the best value with enough digits to show whether it has reached the target.
 * @param {Session} session
 */
export const formatBestValue = ({ progress, budget }) =>
  formatBeside(progress.bestValue, [Number(budget?.target)]);

/** @typedef {{lower: number, upper: number}} Limits Infinite where there is none. */

/** The limits of each entry of Trial.constraints. */
export const AT_MOST_ZERO = { lower: -Infinity, upper: 0 };

/**
 * The range in which all constraints on the metric hold.
 * @param {Spec} spec
 * @param {string} metric
 * @returns {Limits}
 */
export function limitsOf(spec, metric) {
  const own = spec.constraints.filter((each) => each.metric === metric);
  return {
    lower: Math.max(...own.map(({ lower }) => Number(lower ?? -Infinity))),
    upper: Math.min(...own.map(({ upper }) => Number(upper ?? Infinity))),
  };
}

/**
 * Whether the value violates the limits. NaN violates every limit.
 * @param {Limits} limits
 * @param {Numeric} value
 */
export const breaks = ({ lower, upper }, value) =>
  (lower > -Infinity || upper < Infinity) && !(Number(value) >= lower && Number(value) <= upper);

/**
 * Formats a value with enough digits to show whether it meets its limits.
 * @param {Numeric | undefined} value
 * @param {Limits} limits
 */
export const formatMeasure = (value, { lower, upper }, digits = 6) =>
  formatBeside(value, [lower, upper], digits);

/**
 * Formats limits, such as "≤ 5". Empty if there are none.
 * @param {Limits} limits
 */
export function formatLimits({ lower, upper }) {
  if (lower === -Infinity) return upper === Infinity ? "" : `≤ ${formatExact(upper)}`;
  if (upper === Infinity) return `≥ ${formatExact(lower)}`;
  return `from ${formatExact(lower)} to ${formatExact(upper)}`;
}
