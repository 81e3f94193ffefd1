// The top of a session's page: its name, its state and its counts.

import { fill, html } from "../common/dom.js";
import { formatBasis, formatError } from "../common/estimate.js";
import {
  counted,
  formatBeside,
  formatCount,
  formatExact,
  formatSeconds,
  secondsOf,
} from "../common/format.js";
import {
  elapsedAt,
  formatBestValue,
  formatGoal,
  hasSeveralObjectives,
  resultsOf,
  stoppedEarlyOf,
} from "../common/goal.js";
import { badge, tile } from "../common/widgets.js";
import { lacksWorker, leasesEnded } from "./activity.js";
import { labelBadges } from "./labels.js";
import { formatNearest } from "./limit_list.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Session } from "../server/messages.js" */

/** @param {Session} session */
export function budgetBar({ budget, progress }) {
  const max = budget?.maxEvaluations;
  return max && html("progress", { max, value: progress.evaluations, "aria-label": "Budget used" });
}

/** @param {Child[]} texts */
const joined = (...texts) => texts.filter(Boolean).join(" · ");

/** @type {(count: string | number, what: string) => Child} */
const ifAny = (count, what) => Number(count) > 0 && `${formatCount(count)} ${what}`;

/** @type {(stall: string, limit: string) => string} */
const formatStall = (stall, limit) =>
  `${counted(stall, "evaluation")} without a gain, stops at ${formatCount(limit)}`;

/**
 * The tile for what the session has found: its best value, or the size of its front.
 * @param {Session} session
 */
function outcomeTile(session) {
  const { budget = {}, progress, spec } = session;
  const stall = budget.maxStall && html("p", {}, formatStall(progress.stall, budget.maxStall));
  if (hasSeveralObjectives(spec)) {
    const between = `trade-offs between ${spec.objectives.length} objectives`;
    const note = progress.frontSize === "0" ? joined("none yet", formatNearest(progress)) : between;
    return tile("Front", counted(progress.frontSize, "design"), note, stall);
  }
  const estimate = progress.bestEstimate;
  const source = estimate ? formatBasis(estimate) : `trial ${progress.bestTrialId}`;
  return tile(
    "Best value",
    `${formatBestValue(session)} ${estimate ? formatError(estimate) : ""}`.trim(),
    joined(
      progress.bestValue === undefined ? "none yet" : source,
      formatNearest(progress),
      budget.target !== undefined && `target ${formatExact(budget.target)}`,
    ),
    stall,
  );
}

/**
 * @param {Session} session
 * @param {string} time
 */
function tiles(session, time) {
  const { budget = {}, progress } = session;
  const failedShare = (100 * Number(progress.failed)) / resultsOf(progress);
  return [
    outcomeTile(session),
    tile(
      "Evaluations",
      formatCount(progress.evaluations),
      joined(
        budget.maxEvaluations ? `of ${formatCount(budget.maxEvaluations)}` : "no limit",
        ifAny(progress.imported, "more imported"),
        ifAny(stoppedEarlyOf(progress), "stopped early"),
        ifAny(progress.retracted, "retracted"),
      ),
      budgetBar(session),
    ),
    tile(
      "Running",
      formatCount(progress.running),
      joined(leasesEnded(session, time) && "lease ended", ifAny(progress.queued, "queued")),
    ),
    tile(
      "Failed",
      formatCount(progress.failed),
      joined(
        failedShare > 0 && `${formatBeside(failedShare, [100], 2)}% of results`,
        ifAny(progress.abandoned, "abandoned"),
      ),
    ),
    tile(
      "Elapsed",
      formatSeconds(elapsedAt(session, time)),
      budget.maxDuration && `of ${formatSeconds(secondsOf(budget.maxDuration))}`,
    ),
  ];
}

/**
 * The notice that says why the session is not running. Its text is empty if it is running.
 * @param {Session} session
 * @param {string} time
 * @returns {[tone: string, text: string]}
 */
function explanation(session, time) {
  const { progress, paused, unfinishedForkOf } = session;
  if (unfinishedForkOf) {
    const cause = `the fork from “${unfinishedForkOf}” is not finished, so results are missing`;
    const advice = "If it was interrupted, repeat it, or resume to go on without them";
    return ["warning", `Paused: ${cause}. ${advice}.`];
  }
  if (progress.stopMessage) {
    const tone = progress.stopReason.startsWith("STOP_REASON_ALL_") ? "bad" : "accent";
    return [tone, `Stopped: ${progress.stopMessage}.`];
  }
  if (paused) return ["warning", "Paused: no trial goes out, and results are still accepted."];
  if ([progress.evaluations, progress.running, progress.queued].every((count) => count === "0")) {
    return ["accent", "No worker has asked for a trial yet."];
  }
  if (!lacksWorker(session, time)) return ["", ""];
  const ways = "natgrad worker, natgrad run or your own program";
  const cause =
    progress.running === "0" ? "No trial is running" : "No worker has renewed its lease in time";
  return ["warning", `${cause}. The session needs a worker to go on: ${ways}.`];
}

/**
 * @param {HTMLElement} aside Stands beside the name.
 * @returns {import("./session_view.js").Part & {tick: (time: string) => void}} `tick` moves the
 *   clock on for a session that has not changed.
 */
export function summaryView(aside) {
  const title = html("div", { class: "title" });
  const notice = html("p", { role: "status" });
  const counts = html("div", { class: "tiles" });
  const top = html("div", { class: "row spread" }, title, aside);
  /** @type {Session} */
  let session;

  /** @param {string} time */
  function tick(time) {
    const [tone, text] = explanation(session, time);
    notice.className = `notice ${tone}`;
    fill(notice, text);
    fill(counts, ...tiles(session, time));
  }

  return {
    element: html("div", { class: "stack" }, top, notice, counts),
    tick,
    update({ overview, time }) {
      session = overview.session;
      const about = joined(
        formatGoal(session.spec),
        counted(overview.sample.variableCount, "variable"),
        session.chosenAlgorithm,
        session.spec.noisy && "noisy",
      );
      fill(
        title,
        html("div", { class: "row" }, html("h1", {}, session.id), badge(session.progress.state)),
        html("p", { class: "muted" }, about),
        labelBadges(session),
      );
      tick(time);
    },
    dispose() {},
  };
}
