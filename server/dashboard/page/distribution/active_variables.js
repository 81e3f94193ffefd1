// Takes the variables of inactive parameters out of a snapshot's distribution. The search still
// carries them, but no result depends on them, so their spreads and probabilities mean nothing.

import { entryOf } from "../common/values.js";

/** @import { Gaussian } from "../server/distribution_messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */

/** What follows a parameter's name in that of a variable: "[3]", "[0,2]" or ".tangent[1]". */
const ELEMENT_SUFFIX = /(\.tangent)?\[[\d,]+\]$/;

/**
 * The names of the parameters that are inactive at the distribution's center or, if it has none, at
 * the best trial.
 * @param {Snapshot} snapshot
 */
export function inactiveParameters({ overview: { session }, distribution: { center } }) {
  const point = Object.keys(center).length > 0 ? center : session.bestTrial?.params;
  return session.spec.parameters
    .filter(({ name, when }) => when && point && !entryOf(point, name))
    .map(({ name }) => name);
}

/**
 * @param {Gaussian} gaussian
 * @param {(variable: string) => boolean} isKept
 * @returns {Gaussian}
 */
function restricted(gaussian, isKept) {
  const kept = gaussian.variables.map(isKept);
  const size = kept.length;
  return {
    ...gaussian,
    variables: gaussian.variables.filter((_, i) => kept[i]),
    standardDeviations: gaussian.standardDeviations.filter((_, i) => kept[i]),
    correlations: gaussian.correlations.filter(
      (_, i) => kept[Math.floor(i / size)] && kept[i % size],
    ),
  };
}

/**
 * @param {Snapshot} snapshot
 * @param {string[]} parameters Their variables are left out.
 * @returns {Snapshot}
 */
export function withoutParameters(snapshot, parameters) {
  if (parameters.length === 0) return snapshot;
  const { overview, distribution } = snapshot;
  const leftOut = new Set(parameters);
  const declared = new Set(overview.session.spec.parameters.map(({ name }) => name));
  /** @param {string} variable */
  const isKept = (variable) =>
    !leftOut.has(declared.has(variable) ? variable : variable.replace(ELEMENT_SUFFIX, ""));
  /** @param {Record<string, number>} numbers */
  const keptOf = (numbers) =>
    Object.fromEntries(Object.entries(numbers).filter(([variable]) => isKept(variable)));
  const moments = overview.moments.map((moment) => ({
    ...moment,
    standardDeviations: keptOf(moment.standardDeviations),
    probabilities: keptOf(moment.probabilities),
  }));
  return {
    ...snapshot,
    overview: { ...overview, moments },
    distribution: {
      ...distribution,
      gaussian: distribution.gaussian && restricted(distribution.gaussian, isKept),
      marginals: distribution.marginals.filter(({ variable }) => isKept(variable)),
    },
  };
}
