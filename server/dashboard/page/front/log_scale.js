// Decides whether a metric's numbers get a logarithmic scale.

import { suitsLogarithm } from "../common/value_axis.js";

// A display choice, which was not tuned.
const CROWDED_SHARE = 1 / 8;

/**
 * Whether the numbers span decades, and a linear scale would crowd half of them at its low end.
 * Numbers that are spread evenly down to almost zero span decades too, and stay linear.
 * @param {number[]} numbers All finite.
 */
export function needsLogarithm(numbers) {
  const median = numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
  return suitsLogarithm(numbers) && median < CROWDED_SHARE * Math.max(...numbers);
}
