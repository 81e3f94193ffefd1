// Judges whether two sessions' progress may be drawn on one axis, and says what differs.

import { formatLimits, hasSeveralObjectives, limitsOf } from "../common/goal.js";

/** @import { Front } from "../front/front_messages.js" */
/** @import { Overview, Spec } from "../server/messages.js" */
/** @typedef {{overview: Overview, front?: Front}} Side Only several objectives have a front. */

const OTHER_GOALS =
  "The goals differ, so the two sessions' numbers cannot be compared. Each has its own plot.";
const OTHER_REFERENCES =
  "The hypervolumes are measured from different reference points, so they cannot be compared, " +
  "and each has its own plot. Sessions that have the same threshold on every objective share " +
  "their reference point.";
const OTHER_LIMITS =
  "The goals differ in their limits or rules, so a design that counts in one session may not " +
  "count in the other.";
const OTHER_FORMULAS = "The goals differ in the formula of a derived value.";
const ONE_NOISY =
  "Only one session is noisy. Its values are means, and the other's are single results.";

/**
 * Each metric's limits, and the rules.
 * @param {Spec} spec
 */
export function conditionsOf(spec) {
  const metrics = new Set(spec.constraints.map(({ metric }) => metric));
  const limits = [...metrics].map((name) => `${name} ${formatLimits(limitsOf(spec, name))}`);
  return [...limits, ...spec.rules];
}

/**
 * Whether both have the same items, in any order.
 * @template Subject
 * @param {Subject[]} pair
 * @param {(subject: Subject) => unknown[]} itemsOf
 */
function agree(pair, itemsOf) {
  const [one, other] = pair.map((subject) =>
    itemsOf(subject)
      .map((item) => JSON.stringify(item))
      .sort()
      .join(),
  );
  return one === other;
}

/** @param {Spec} spec */
const aimsOf = ({ objectives }) =>
  objectives.map(({ metric, direction }) => [metric, direction === "DIRECTION_MAXIMIZE"]);

/** @param {Side} side */
const referenceOf = ({ front }) =>
  (front?.objectives ?? []).map(({ objective, reference }) => [objective.metric, reference]);

/**
 * @typedef {object} Verdict
 * @property {boolean} sameObjectives
 * @property {boolean} sameScale Whether the best values or hypervolumes belong on one axis.
 * @property {string[]} caveats
 */

/**
 * @param {Side[]} sides
 * @returns {Verdict}
 */
export function comparability(sides) {
  const specs = sides.map(({ overview }) => overview.session.spec);
  if (!agree(specs, aimsOf)) {
    return { sameObjectives: false, sameScale: false, caveats: [OTHER_GOALS] };
  }
  // An empty front has no reference point, and no curve that could mislead.
  const hasTwoVolumes = sides.every(({ front }) => front?.hypervolume !== undefined);
  const sameScale = !hasSeveralObjectives(specs[0]) || !hasTwoVolumes || agree(sides, referenceOf);
  const sharedNames = Object.keys(specs[0].derived).filter((name) =>
    Object.hasOwn(specs[1].derived, name),
  );
  const caveats = [
    !sameScale && OTHER_REFERENCES,
    !agree(specs, conditionsOf) && OTHER_LIMITS,
    sharedNames.some((name) => specs[0].derived[name] !== specs[1].derived[name]) && OTHER_FORMULAS,
    specs[0].noisy !== specs[1].noisy && ONE_NOISY,
  ].flatMap((caveat) => caveat || []);
  return { sameObjectives: true, sameScale, caveats };
}
