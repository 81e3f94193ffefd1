// The top of a session's page: its name, its state and its counts.

import { fill, html } from "./dom.js";
import { counted, formatCount, formatNumber, formatSeconds, secondsOf } from "./format.js";
import { formatGoal, resultsOf } from "./goal.js";
import { badge } from "./widgets.js";

/** @import { Child } from "./dom.js" */
/** @import { Session } from "./messages.js" */

/** @param {Session} session */
export function budgetBar({ budget, progress }) {
  const max = budget?.maxEvaluations;
  return max && html("progress", { max, value: progress.evaluations, "aria-label": "Budget used" });
}

/** @param {Child[]} texts */
const joined = (...texts) => texts.filter(Boolean).join(" · ");

/** @type {(count: string, what: string) => Child} */
const ifAny = (count, what) => Number(count) > 0 && `${formatCount(count)} ${what}`;

/** @type {(name: string, value: string, ...notes: Child[]) => HTMLElement} */
const tile = (name, value, ...notes) =>
  html(
    "div",
    { class: "card tile", role: "group", "aria-label": name },
    html("p", { class: "hint" }, name),
    html("strong", {}, value),
    html("div", { class: "hint" }, ...notes),
  );

/** @param {Session} session */
function tiles(session) {
  const { budget = {}, progress, spec } = session;
  const source = `${spec.noisy ? "mean at " : ""}trial ${progress.bestTrialId}`;
  const failedShare = (100 * Number(progress.failed)) / resultsOf(progress);
  return [
    tile(
      "Best value",
      formatNumber(progress.bestValue),
      joined(
        progress.bestValue === undefined ? "none yet" : source,
        budget.target !== undefined && `target ${formatNumber(budget.target)}`,
      ),
    ),
    tile(
      "Evaluations",
      formatCount(progress.evaluations),
      joined(
        budget.maxEvaluations ? `of ${formatCount(budget.maxEvaluations)}` : "no limit",
        ifAny(progress.imported, "more imported"),
      ),
      budgetBar(session),
    ),
    tile("Running", formatCount(progress.running), ifAny(progress.queued, "queued")),
    tile(
      "Failed",
      formatCount(progress.failed),
      joined(
        failedShare > 0 && `${formatNumber(failedShare, 2)}% of results`,
        ifAny(progress.abandoned, "abandoned"),
      ),
    ),
    tile(
      "Elapsed",
      formatSeconds(secondsOf(progress.elapsed)),
      budget.maxDuration && `of ${formatSeconds(secondsOf(budget.maxDuration))}`,
    ),
  ];
}

/**
 * Why nothing is happening, if so.
 * @param {Session} session
 * @returns {[tone: string, text: string]}
 */
function explanation({ progress, paused }) {
  if (progress.stopMessage) {
    const tone = progress.stopReason.startsWith("STOP_REASON_ALL_") ? "bad" : "accent";
    return [tone, `Stopped: ${progress.stopMessage}.`];
  }
  if (paused) return ["warning", "Paused: no trial goes out, and results are still accepted."];
  if ([progress.evaluations, progress.running, progress.queued].every((count) => count === "0")) {
    return ["accent", "No worker has asked for a trial yet."];
  }
  return ["", ""];
}

/**
 * @param {HTMLElement} aside Stands beside the name.
 * @returns {import("./session_view.js").Part}
 */
export function summaryView(aside) {
  const title = html("div", { class: "title" });
  const notice = html("p", { role: "status" });
  const counts = html("div", { class: "tiles" });
  const top = html("div", { class: "row spread" }, title, aside);
  return {
    element: html("div", { class: "stack" }, top, notice, counts),
    update({ overview: { session, sample } }) {
      const about = joined(
        formatGoal(session.spec),
        counted(sample.variableCount, "variable"),
        session.chosenAlgorithm,
        session.spec.noisy && "noisy",
      );
      fill(
        title,
        html("div", { class: "row" }, html("h1", {}, session.id), badge(session.progress.state)),
        html("p", { class: "muted" }, about),
      );
      const [tone, text] = explanation(session);
      notice.className = `notice ${tone}`;
      fill(notice, text);
      fill(counts, ...tiles(session));
    },
    dispose() {},
  };
}
