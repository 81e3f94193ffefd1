// Lists the limits that the nearest trial violates, or those that may hold the best trial back.

import { html } from "../common/dom.js";
import { counted, formatBeside, formatExact, formatNumber, shorten } from "../common/format.js";
import { namedValues } from "../trials/trial_details.js";

/** @import { Limit, Progress, Session } from "../server/messages.js" */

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
  return `trial ${nearestTrialId} misses ${shorten(worstLimit.name, 24)} by ${amount}${others}`;
}

/** @param {Limit} limit */
function remarkOn(limit) {
  if (limit.excess === undefined) {
    return html("span", { class: "badge" }, limit.kind === "LIMIT_KIND_BOUND" ? "bound" : "limit");
  }
  const share = formatShare(limit);
  const text = `misses by ${formatNumber(limit.excess, 3)}${share && ` (${share})`}`;
  return html("span", { class: "badge bad" }, text);
}

/**
 * The table of the session's limits, or nothing if it lists none.
 * @param {Session} session
 */
export function limitTable({ spec, nearestTrial, limits, omittedLimits }) {
  const count = counted(limits.length + omittedLimits, "limit");
  const subject = spec.noisy ? "one draw at this point" : "this trial";
  const caption = nearestTrial
    ? `${count} broken by ${subject}`
    : `Limits and bounds that may bind: ${subject} is within 1%`;
  return namedValues(
    caption,
    limits,
    (each) => [
      `${each.name} ${each.upper ? "≤" : "≥"} ${formatExact(each.limit)}`,
      html("code", {}, formatBeside(each.value, [each.limit])),
      remarkOn(each),
    ],
    omittedLimits,
  );
}
