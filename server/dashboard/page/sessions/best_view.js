// The section that shows the best point and the session's setup. While no trial is feasible, it
// shows the trial that is nearest to being so.

import { card, facts, fill, html, section } from "../common/dom.js";
import { formatError, formatFeasibleShare } from "../common/estimate.js";
import { formatCount, formatSeconds, formatTime, secondsOf, shorten } from "../common/format.js";
import {
  formatBestValue,
  formatGoal,
  formatLimits,
  fullResultsOf,
  hasSeveralObjectives,
  limitsOf,
} from "../common/goal.js";
import { pointTables } from "../trials/point_tables.js";
import { copyPointButton } from "../trials/trial_details.js";
import { limitTable } from "./limit_list.js";

/** @import { Session, Trial } from "../server/messages.js" */

/** @param {Session} session */
export function setupFacts({ spec, chosenAlgorithm, createTime, updateTime }) {
  const chosen = spec.algorithm === chosenAlgorithm ? "" : `, chosen by ${spec.algorithm}`;
  const options = Object.entries(spec.options ?? {})
    .map(([name, value]) => `${name} = ${JSON.stringify(value)}`)
    .sort();
  const limits = [...new Set(spec.constraints.map(({ metric }) => metric))].map(
    (metric) => `${metric} ${formatLimits(limitsOf(spec, metric))}`,
  );
  return facts([
    ["Goal", formatGoal(spec)],
    ["Subject to", shorten(limits.join(", "), 400)],
    ["Algorithm", chosenAlgorithm + chosen],
    ["Options", shorten(options.join(", "), 400)],
    ["Values", spec.noisy ? "noisy" : "exact"],
    ["Schedule", spec.schedule.replace("SCHEDULE_", "").toLowerCase()],
    ["Early stopping", spec.stopEarly ? "on" : "off"],
    ["Seed", spec.seed],
    ["Lease", spec.leaseDuration && formatSeconds(secondsOf(spec.leaseDuration))],
    ["Created", formatTime(createTime)],
    ["Last change", formatTime(updateTime)],
  ]);
}

/**
 * What is known of a noisy session's best point, from all results there.
 * @param {Session} session
 */
function estimateFacts(session) {
  const estimate = session.progress.bestEstimate;
  if (!estimate) return undefined;
  const error = formatError(estimate);
  const value = formatBestValue(session);
  return facts([
    error ? ["Mean", `${value} ${error} (standard error)`] : ["Value", `${value}, not confirmed`],
    ["Results at this point", formatCount(estimate.results)],
    ["Feasible results", formatFeasibleShare(estimate)],
  ]);
}

/**
 * A sentence that says why there is no best point to show.
 * @param {Session} session
 */
function absence({ spec, progress }) {
  const { bestTrialId, state, completed } = progress;
  const yet = state === "SESSION_STATE_STOPPED" ? "" : " yet";
  const allStopped = completed !== "0" && fullResultsOf(progress) === 0;
  if (allStopped) return `No trial has run to its end${yet}.`;
  if (bestTrialId === "0") return `No feasible ${spec.noisy ? "point" : "trial"}${yet}.`;
  const cause = "the server went away before it sent the point";
  return `Trial ${bestTrialId} is the best, but ${cause}. The command natgrad show prints it.`;
}

/**
 * What is shown without a best trial. The nearest trial is infeasible, so it gets a warning instead
 * of a heading, and no button to copy it.
 * @param {Session} session
 */
export function withoutBest(session) {
  const { spec, nearestTrial } = session;
  if (!nearestTrial) return [html("p", { class: "empty" }, absence(session))];
  const warning = `${absence(session)} The nearest is trial ${nearestTrial.id}.`;
  return [
    html("p", { class: "notice warning" }, warning),
    limitTable(session),
    ...pointTables(spec, nearestTrial),
  ];
}

/** @returns {import("./session_view.js").Part} */
export function bestView() {
  /** @type {Session} */
  let session;
  const copy = copyPointButton(() => ({
    spec: session.spec,
    trial: /** @type {Trial} */ (session.bestTrial),
    estimate: session.progress.bestEstimate,
  }));
  const heading = html("h3");
  const top = html("div", { class: "row spread" }, heading, copy);
  const point = html("div", { class: "stack scroller point" });
  const setup = html("div");
  const cards = [html("div", { class: "card" }, top, point), card("Setup", setup)];
  // The limits get a card of their own, since a long list would push the parameters out of sight.
  const binding = html("div", { class: "card scroller point" });
  const element = section("Best point", html("div", { class: "grid best" }, ...cards), binding);
  return {
    element,
    update({ overview }) {
      session = overview.session;
      const { spec, bestTrial } = session;
      element.hidden = hasSeveralObjectives(spec);
      if (element.hidden) return;
      fill(setup, setupFacts(session));
      top.hidden = !bestTrial;
      binding.hidden = !bestTrial || session.limits.length === 0;
      fill(binding, bestTrial && limitTable(session));
      if (!bestTrial) return fill(point, ...withoutBest(session));
      fill(heading, `${spec.noisy ? "The point of trial" : "Trial"} ${bestTrial.id}`);
      fill(point, estimateFacts(session), ...pointTables(spec, bestTrial));
    },
    dispose() {},
  };
}
