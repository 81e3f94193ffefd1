// Lists the limits that the nearest trial violates, or those that may hold the best trial back.

import { html } from "../common/dom.js";
import { counted, formatBeside, formatExact, formatNumber } from "../common/format.js";
import { briefFormula } from "../common/formulas.js";
import { shortName } from "../common/names.js";
import { namedValues } from "../trials/point_tables.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Limit, Progress, Session } from "../server/messages.js" */

// A relative gap below this is left by the arithmetic, and is no room that a user could take.
const ROUNDING_ERROR = 1e-12;

/** @type {Record<string, string>} */
const KIND_NAMES = {
  LIMIT_KIND_METRIC: "limit",
  LIMIT_KIND_TOLD: "limit",
  LIMIT_KIND_BOUND: "bound",
  LIMIT_KIND_RULE: "rule",
};

/**
 * The excess as a share of the limit. Empty if the limit is zero, or if the share is so large that
 * the excess itself says more.
 * @param {Limit} limit
 */
function formatShare({ excess = 0, limit }) {
  const share = excess / Math.abs(limit);
  return share < 9 ? `${formatNumber(100 * share, 3)}%` : "";
}

/**
 * Such as "trial 17 misses ugb by 18%, +2 more". Empty without a nearest trial.
 * @param {Progress} progress
 */
export function formatNearest({ nearestTrialId, worstLimit, brokenLimits }) {
  if (!worstLimit) return "";
  const amount = formatShare(worstLimit) || formatNumber(worstLimit.excess, 3);
  const others = brokenLimits > 1 ? `, +${brokenLimits - 1} more` : "";
  return `trial ${nearestTrialId} misses ${shortName(worstLimit.name, 24)} by ${amount}${others}`;
}

/** @param {Limit} limit */
function remarkOn(limit) {
  if (limit.excess === undefined) return html("span", { class: "badge" }, KIND_NAMES[limit.kind]);
  const share = formatShare(limit);
  const text = `misses by ${formatNumber(limit.excess, 3)}${share && ` (${share})`}`;
  return html("span", { class: "badge bad" }, text);
}

/**
 * What the limit demands, and the trial's value for it. Both sides of a rule may depend on the
 * point, so a rule shows the room that is left between them.
 * @param {Limit} limit
 * @returns {[demand: Child, reading: string]}
 */
function demandAndReading({ kind, name, upper, limit, value }) {
  if (kind === "LIMIT_KIND_RULE") {
    const gap = upper ? limit - value : value - limit;
    const room = Math.abs(gap) > ROUNDING_ERROR * Math.abs(limit) ? gap : 0;
    const amount = formatNumber(Math.abs(room), 3);
    return [briefFormula(name), room < 0 ? `missed by ${amount}` : `${amount} to spare`];
  }
  return [`${name} ${upper ? "≤" : "≥"} ${formatExact(limit)}`, formatBeside(value, [limit])];
}

/**
 * The table of the session's limits, or nothing if it lists none.
 * @param {Session} session
 */
export function limitTable({ spec, nearestTrial, limits, omittedLimits }) {
  const count = counted(limits.length + omittedLimits, "limit");
  const subject = spec.noisy ? "one draw at this point" : "this trial";
  const kinds = spec.rules.length > 0 ? "Limits, rules and bounds" : "Limits and bounds";
  const caption = nearestTrial
    ? `${count} broken by ${subject}`
    : `${kinds} that may bind: ${subject} is within 1%`;
  return namedValues(
    caption,
    limits,
    (each) => {
      const [demand, reading] = demandAndReading(each);
      return [demand, html("code", {}, reading), remarkOn(each)];
    },
    omittedLimits,
  );
}
