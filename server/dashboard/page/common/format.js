// Formats numbers, times and names for display.

/** @import { Numeric } from "../server/messages.js" */

/** Shown where there is no value. */
export const MISSING = "–";
/** This many significant digits tell any two doubles apart. */
export const MAX_DIGITS = 17;
// A number is shown to about a thousandth of the range that it lies in, at least.
const DIGITS_OF_A_RANGE = 3;

/**
 * Rounds to `digits` significant digits, with an exponent if the number is very large or small.
 * @param {Numeric | undefined} numeric
 */
export function formatNumber(numeric, digits = 6) {
  if (numeric === undefined) return MISSING;
  const number = Number(numeric);
  const size = Math.abs(number);
  if (Number.isInteger(number) && size < 1e6) return String(number);
  const rounded = Number(number.toPrecision(digits));
  return size < 1e-3 || size >= 1e6 ? rounded.toExponential().replace("+", "") : String(rounded);
}

/**
 * Formats a number with enough digits to keep it on its side of each of `levels`, so that a value
 * just above its limit never reads as the limit itself.
 * @param {Numeric | undefined} numeric
 * @param {number[]} levels
 * @param {number} digits The fewest digits to use.
 * @returns {string}
 */
export function formatBeside(numeric, levels, digits = 6) {
  const sides = (/** @type {number} */ number) => levels.map((at) => Math.sign(number - at)).join();
  const text = formatNumber(numeric, digits);
  if (digits >= MAX_DIGITS || sides(Number(text)) === sides(Number(numeric))) return text;
  return formatBeside(numeric, levels, digits + 1);
}

/**
 * Formats with every digit. This is for numbers that the user gave, such as limits.
 * @param {Numeric} numeric
 */
export const formatExact = (numeric) => formatNumber(numeric, MAX_DIGITS);

/**
 * How many digits tell apart the numbers between two bounds that are large and close together.
 * @param {{lower: number, upper: number}} range
 * @param {number} digits The fewest digits to use.
 */
export function digitsWithin({ lower, upper }, digits) {
  const shared = Math.log10(Math.max(Math.abs(lower), Math.abs(upper)) / (upper - lower));
  return Math.min(Math.max(digits, Math.ceil(shared || 0) + DIGITS_OF_A_RANGE), MAX_DIGITS);
}

/** @param {Numeric} count */
export const formatCount = (count) => Number(count).toLocaleString("en-US");

/**
 * Such as "1 trial" and "1,200 trials".
 * @param {Numeric} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${formatCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;

/** @param {string | undefined} duration As the gateway writes it, such as "1.5s". */
export const secondsOf = (duration) => parseFloat(duration ?? "0");

/** @param {number} seconds */
export function formatSeconds(seconds) {
  if (seconds === 0) return "0 s";
  if (seconds < 0.9995) return `${formatNumber(seconds * 1000, 3)} ms`;
  if (seconds < 59.95) return `${formatNumber(seconds, 3)} s`;
  /** @type {(count: number, base: number, large: string, small: string) => string} */
  const pair = (count, base, large, small) =>
    `${Math.floor(count / base)} ${large}${count % base ? ` ${count % base} ${small}` : ""}`;
  if (seconds < 3599.5) return pair(Math.round(seconds), 60, "min", "s");
  if (seconds < 86_370) return pair(Math.round(seconds / 60), 60, "h", "min");
  return pair(Math.round(seconds / 3600), 24, "d", "h");
}

/**
 * Formats a date and time in the browser's time zone.
 * @param {string} timestamp
 */
export const formatTime = (timestamp) =>
  new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/**
 * "TRIAL_STATE_FAILED" gives "failed".
 * @param {string} state
 */
export const stateName = (state) => state.replace(/^.*_STATE_/, "").toLowerCase();

/**
 * The name of a trial's state, or "stopped early" in place of "completed".
 * @param {{state: string, stoppedEarly: boolean}} trial
 */
export const trialStateName = ({ state, stoppedEarly }) =>
  stoppedEarly && state === "TRIAL_STATE_COMPLETED" ? "stopped early" : stateName(state);

/**
 * "FAILURE_KIND_NOT_FINITE" gives "not_finite". Empty unless the trial has failed.
 * @param {import("../server/messages.js").Trial} trial
 */
export const failureKindName = ({ failureKind }) =>
  failureKind.replace(/^FAILURE_KIND_(UNSPECIFIED)?/, "").toLowerCase();

/**
 * @param {string} text
 * @param {number} length
 */
export const shorten = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
