// Parses numbers that a person has typed. An <input type="number"> would not do: it drops the keys
// that it does not know, and so reads "2h" as 2 and "0,05" as 5.

/** An error in typed text. Its message is shown after the name of the field. */
export class TypingError extends Error {}

const DECIMAL = String.raw`(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?`;
/** @type {Record<string, number>} */
const SECONDS_PER_UNIT = { ms: 0.001, s: 1, min: 60, m: 60, h: 3600, d: 86_400 };
const TIME_PART = `(${DECIMAL}) *(${Object.keys(SECONDS_PER_UNIT).join("|")}) *`;
const LONGEST_SECONDS = 100 * 365 * SECONDS_PER_UNIT.d;

/** @param {string} text */
export function parseReal(text) {
  const number = new RegExp(`^[+-]?${DECIMAL}$`, "i").test(text.trim()) ? Number(text) : NaN;
  if (Number.isFinite(number)) return number;
  throw new TypingError(`“${text}” is not a number such as 0.05 or -2.4e9.`);
}

/**
 * Parses a share, which is a number such as "0.25" or a percentage such as "25%".
 * @param {string} text
 */
export function parseShare(text) {
  const percent = text.match(new RegExp(`^([+-]?${DECIMAL})%$`, "i"))?.[1];
  if (percent === undefined) return parseReal(text);
  // Moving the exponent gives the same double as typing the fraction would. Dividing might not.
  const [digits, exponent] = parseReal(percent).toExponential().split("e");
  return Number(`${digits}e${Number(exponent) - 2}`);
}

/**
 * Parses a whole number. A point is refused even in "1.000", which some readers take for a
 * thousand.
 * @param {string} text
 */
export function parseCount(text) {
  const number = /^\d+(e\+?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
  if (Number.isSafeInteger(number)) return number;
  throw new TypingError(`“${text}” is not a whole number such as 1500, of up to 15 digits.`);
}

/**
 * Parses a whole number as `parseCount` does, but allows a sign.
 * @param {string} text
 */
export function parseInteger(text) {
  const number = /^[+-]?\d+(e\+?\d+)?$/i.test(text.trim()) ? Number(text) : NaN;
  if (Number.isSafeInteger(number)) return number;
  throw new TypingError(`“${text}” is not a whole number such as 12 or -3, of up to 15 digits.`);
}

/**
 * Parses a number of seconds, or a time with units as in a job file.
 * @param {string} text
 */
export function parseSeconds(text) {
  const trimmed = text.trim();
  const time = new RegExp(`^${DECIMAL}$`).test(trimmed) ? `${trimmed}s` : trimmed;
  const parts = [...time.matchAll(new RegExp(TIME_PART, "gy"))];
  const seconds = parts.reduce((sum, [, count, unit]) => sum + +count * SECONDS_PER_UNIT[unit], 0);
  const isWhole = parts.length > 0 && parts.map(([part]) => part).join("") === time;
  if (isWhole && seconds <= LONGEST_SECONDS) return seconds;
  throw new TypingError(`“${text}” is not a time such as 90s, 45m or 1h30m, of up to 100 years.`);
}
