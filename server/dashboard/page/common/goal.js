// What a session is after, and how far it has come.

import { formatBeside, formatExact, secondsOf } from "./format.js";

/** @import { Numeric, Progress, Session, Spec } from "../server/messages.js" */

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

/**
 * Whether the two are one session, and not two that have had the same name.
 * @param {Session} one
 * @param {Session} other
 */
export const isSameSession = (one, other) => one.uid === other.uid;

/** @type {(session: Session, time: string) => number} */
const secondsSinceChange = ({ updateTime }, time) =>
  Math.max(0, Date.parse(time) - Date.parse(updateTime)) / 1000;

/**
 * In seconds. Progress.elapsed counts only up to the session's last change.
 * @param {Session} session
 * @param {string} time
 */
export const elapsedAt = (session, time) =>
  secondsOf(session.progress.elapsed) +
  (session.progress.running === "0" ? 0 : secondsSinceChange(session, time));

// A worker that is at work asks for its next trial sooner than this.
const IDLE_SECONDS = 3;

/**
 * Whether the session would hand out trials, but none has been running for a while.
 * @param {Session} session
 * @param {string} time
 */
export const lacksWorker = (session, time) =>
  session.progress.state === "SESSION_STATE_ACTIVE" &&
  session.progress.running === "0" &&
  secondsSinceChange(session, time) > IDLE_SECONDS;

/**
 * With the digits that show whether it has reached the target.
 * @param {Session} session
 */
export const formatBestValue = ({ progress, budget }) =>
  formatBeside(progress.bestValue, [Number(budget?.target)]);

/** @typedef {{lower: number, upper: number}} Limits Infinite where there is none. */

/** Those of an entry in Trial.constraints. */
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
 * NaN meets no limit.
 * @param {Limits} limits
 * @param {Numeric} value
 */
export const breaks = ({ lower, upper }, value) =>
  (lower > -Infinity || upper < Infinity) && !(Number(value) >= lower && Number(value) <= upper);

/**
 * With the digits that show whether it meets its limits.
 * @param {Numeric | undefined} value
 * @param {Limits} limits
 */
export const formatMeasure = (value, { lower, upper }, digits = 6) =>
  formatBeside(value, [lower, upper], digits);

/**
 * Empty if there are none.
 * @param {Limits} limits
 */
export function formatLimits({ lower, upper }) {
  if (lower === -Infinity) return upper === Infinity ? "" : `≤ ${formatExact(upper)}`;
  if (upper === Infinity) return `≥ ${formatExact(lower)}`;
  return `from ${formatExact(lower)} to ${formatExact(upper)}`;
}
