// Names the values (levels) of a discrete variable, in the order of its marginal probabilities.

import { formatExact, formatNumber } from "./format.js";
import { optionLabels } from "./values.js";

/** @import { Parameter, Real } from "../server/messages.js" */

// A double keeps 15 digits, so this hides the rounding error of lower + k * step.
const GRID_DIGITS = 15;
// IEC 60063. Series of up to 24 values a decade take theirs from this list, and the others from a
// formula with one exception, as in server/spec/series.cc.
const E24 = [
  100, 110, 120, 130, 150, 160, 180, 200, 220, 240, 270, 300, 330, 360, 390, 430, 470, 510, 560,
  620, 680, 750, 820, 910,
];

/** @param {Real} real */
function seriesValues({ series, lower, upper }) {
  const count = Number(series.replace("SERIES_E", ""));
  const decade = Array.from({ length: count }, (_, i) =>
    count <= E24.length ? E24[(i * E24.length) / count] : Math.round(100 * 10 ** (i / count)),
  ).map((digits) => (digits === 919 ? 920 : digits));
  const values = [];
  for (let power = Math.floor(Math.log10(lower)) - 3; 10 ** power <= upper; power++) {
    values.push(...decade.map((digits) => Number(`${digits}e${power}`)));
  }
  return values.filter((value) => value >= lower && value <= upper);
}

/**
 * @param {Real} real
 * @returns {(level: number) => string}
 */
function realLevelNames(real) {
  const { lower, step, values, series } = real;
  if (step !== undefined) {
    return (level) => {
      const size = Math.max(Math.abs(lower), level * step, step);
      const quantum = 10 ** (Math.ceil(Math.log10(size)) - GRID_DIGITS + 1);
      return formatNumber(Math.round((lower + level * step) / quantum) * quantum, GRID_DIGITS);
    };
  }
  const listed = series === "SERIES_UNSPECIFIED" ? values : seriesValues(real);
  const rising = [...new Set(listed)].sort((a, b) => a - b);
  return (level) => formatExact(rising[level] ?? lower);
}

/**
 * @param {Parameter} parameter The parameter that the variable belongs to.
 * @returns {(level: number) => string} The value at a position in the variable's marginal.
 */
export function levelNames(parameter) {
  const { real, integer } = parameter;
  if (real) return realLevelNames(real);
  if (integer) return (level) => String(Math.ceil(integer.lower) + level);
  const labels = optionLabels(parameter);
  return (level) => labels[level];
}
