// A chart axis of seconds, with ticks at round times such as 15 min or 6 h.

import { axis } from "./charts.js";
import { formatSeconds } from "./format.js";

const MAX_TICKS = 7;
const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const STEPS = [
  ...[10, 15, 30],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 5, 10, 20, 50, 100].map((count) => count * DAY),
];

/**
 * @param {string} title
 * @param {number} seconds The axis goes from zero to at least this.
 */
export function timeAxis(title, seconds) {
  const stepSize = seconds > 40 ? STEPS.find((step) => step * MAX_TICKS >= seconds) : undefined;
  // With a limit on the ticks, Chart.js keeps that many labels even if they overlap.
  const ticks = { stepSize, maxTicksLimit: undefined, callback: formatSeconds };
  return axis(title, { min: 0, suggestedMax: seconds, ticks });
}
