// Formats an Estimate: the mean of all results at one point of a noisy session.

import { counted, formatCount, formatNumber } from "./format.js";

/** @import { Estimate } from "../server/messages.js" */

/**
 * The standard error, such as "± 0.12". Empty if there is only one value.
 * @param {Pick<Estimate, "standardError">} estimate
 */
export const formatError = ({ standardError }) =>
  standardError === undefined ? "" : `± ${formatNumber(standardError, 2)}`;

/** @param {Estimate} estimate */
export const formatFeasibleShare = ({ feasibleResults, results }) =>
  `${formatCount(feasibleResults)} of ${formatCount(results)}`;

/**
 * Says how many results the estimate is based on.
 * @param {Estimate} estimate
 */
export function formatBasis({ results, feasibleResults }) {
  if (results === "1") return "a single draw, not confirmed";
  const all = `mean at a point with ${counted(results, "result")}`;
  return feasibleResults === results ? all : `${all}, ${formatCount(feasibleResults)} feasible`;
}

/**
 * The estimate under the API's field names, for copying as JSON.
 * @param {Estimate} estimate
 */
export const plainEstimate = ({ value, standardError, results, feasibleResults }) => ({
  value,
  standard_error: standardError ?? null,
  results: Number(results),
  feasible_results: Number(feasibleResults),
});
