// Reads and rewrites a polynomial of two variables that the server has expanded.

/** @import { Polynomial } from "../server/distribution_messages.js" */

/**
 * The coefficient of the product of both variables.
 * @param {Polynomial} polynomial
 */
export function interactionOf(polynomial) {
  return polynomial.terms.find((term) => term.variables.length === 2)?.coefficient ?? 0;
}

/**
 * The slider's range on either side of zero. It reaches well past the other coefficients, where the
 * bifurcations lie, and is 1, 2 or 5 times a power of ten.
 * @param {Polynomial} polynomial
 */
export function interactionReach(polynomial) {
  const sizes = polynomial.terms.map(
    (term) => Math.abs(term.coefficient) * [0, 2, 1][term.variables.length],
  );
  const needed = Math.max(0, ...sizes) || 1;
  const power = Math.floor(Math.log10(needed));
  const reaches = [1, 2, 5].map((digit) => Number(`${digit}e${power}`));
  return reaches.find((reach) => reach >= needed) ?? Number(`1e${power + 1}`);
}

/**
 * Writes the polynomial as text in spins, with a new coefficient for the interaction.
 * @param {Polynomial} polynomial
 * @param {number} interaction
 */
export function withInteraction(polynomial, interaction) {
  const terms = [
    ...polynomial.terms.filter((term) => term.variables.length < 2),
    {variables: polynomial.variables.map(({ name }) => name), coefficient: interaction},
  ];
  return terms
    .map(({ variables, coefficient }, i) => {
      const sign = coefficient < 0 ? ["-", " - "] : ["", " + "];
      const size = Math.abs(coefficient);
      const factors = size === 1 && variables.length > 0 ? [] : [String(size)];
      return sign[Math.min(i, 1)] + [...factors, ...variables.map(quoted)].join(" ");
    })
    .join("");
}

/**
 * Longer names are quoted, since the parser refuses those that look like a mistake.
 * @param {string} name
 */
function quoted(name) {
  return /^[A-Za-z](\d*|\[\d+\])$/.test(name) ? name : `"${name}"`;
}
