// Chooses the ticks of an axis whose ends are given.

// A display choice, which was not tuned.
const MAX_TICKS = 6;

/**
 * Round values between two ends.
 * @param {number} lower
 * @param {number} upper
 * @param {{log?: boolean, whole?: boolean}} kind
 */
export function roundValues(lower, upper, { log, whole }) {
  /** @type {(from: number, to: number, stride: number) => number[]} */
  const multiples = (from, to, stride) => {
    const first = Math.ceil(from / stride);
    const length = Math.min(Math.floor(to / stride) - first + 1, MAX_TICKS + 1);
    return Array.from({ length }, (_, i) => (first + i) * stride);
  };
  const [low, high] = [Math.log10(lower), Math.log10(upper)];
  if (log && high - low > 2) {
    return multiples(low, high, Math.ceil((high - low) / MAX_TICKS)).map((power) => 10 ** power);
  }
  if (log && high - low > 0.7) {
    return multiples(Math.floor(low), high, 1)
      .flatMap((power) => [1, 2, 5].map((lead) => lead * 10 ** power))
      .filter((value) => value >= lower && value <= upper);
  }
  const least = Math.max((upper - lower) / MAX_TICKS, whole ? 1 : 0);
  const decade = 10 ** Math.floor(Math.log10(least));
  return multiples(lower, upper, decade * ([1, 2, 5].find((lead) => decade * lead >= least) ?? 10));
}
