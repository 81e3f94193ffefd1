// The entry point of a saved report. It shows the session that is embedded in the file, and makes
// no request.

import { html, toolSection } from "./common/dom.js";
import { formatCount, formatTime } from "./common/format.js";
import { fullResultsOf, stoppedEarlyOf } from "./common/goal.js";
import { savedImportances } from "./importance/importance_source.js";
import { sessionView } from "./sessions/session_view.js";
import { trialDialog } from "./trials/trial_dialog.js";
import { trialTable } from "./trials/trial_table.js";

/** @import { Curve } from "./curves/curve_messages.js" */
/** @import { Importance } from "./importance/importance_messages.js" */
/** @import { Estimate, Trial } from "./server/messages.js" */
/** @import { Part, Snapshot } from "./sessions/session_view.js" */

/** @typedef {Record<"best" | "stopped" | "failed" | "retracted" | "measured", Trial[]>} Lists */
/** @typedef {{estimates: Estimate[], importances: Importance[], bestCurves: Curve[]}} Findings */

/** @type {Snapshot & Lists & Findings} */
const report = JSON.parse(document.getElementById("report")?.textContent ?? "");
const { id, progress, spec } = report.overview.session;
const curves = [...(report.curves?.curves ?? []), ...report.bestCurves];
const details = trialDialog(async (trialId) => curves.find((curve) => curve.trialId === trialId));

/**
 * Wraps an element that never changes as a part of the session's view.
 * @param {HTMLElement} element
 * @returns {Part}
 */
const fixed = (element) => ({ element, update() {}, dispose() {} });

/**
 * @param {string} title
 * @param {Trial[]} trials
 * @param {string} selection
 * @param {Estimate[]} [estimates]
 */
function trialSection(title, trials, selection, estimates) {
  const table = trialTable(title, details);
  table.show(report.overview, trials, { estimates });
  const section = toolSection(title, [html("p", { class: "hint" }, selection)], table.element);
  section.hidden = trials.length === 0;
  return section;
}

/** @type {(trials: Trial[], total: string | number) => string} */
const share = (trials, total) => `${formatCount(trials.length)} of ${formatCount(total)}`;

const RANKING = "Ranked by a confidence bound, so a lucky mean of few results does not lead";

const { best, estimates, stopped, failed, retracted, measured } = report;
const ending = stoppedEarlyOf(progress) > 0 ? "that ran to the end" : "completed";
const completed = `${share(best, fullResultsOf(progress))} ${ending}`;
const anyFeasible = progress.bestTrialId !== "0";
const bestSection = spec.noisy
  ? trialSection(anyFeasible ? "Best points" : "Infeasible points", best, RANKING, estimates)
  : trialSection(anyFeasible ? "Best trials" : "Nearest trials", best, completed);
const excerpts = html(
  "div",
  { class: "stack excerpts" },
  bestSection,
  trialSection("Stopped early", stopped, `The newest ${share(stopped, stoppedEarlyOf(progress))}`),
  trialSection("Failures", failed, `The newest ${share(failed, progress.failed)}`),
  trialSection("Retracted", retracted, `The newest ${share(retracted, progress.retracted)}`),
  details.element,
);
const trials = [...best, ...stopped, ...failed, ...retracted, ...measured];
const view = sessionView({
  loadTrial: async (trialId) => trials.find((trial) => trial.id === trialId),
  importances: savedImportances(report.importances, best),
  aside: fixed(html("p", { class: "hint" }, `A natgrad report of ${formatTime(report.time)}`)),
  trials: { ...details, element: excerpts },
});
document.title = `${id} · natgrad report`;
document.getElementById("app")?.append(view.element);
view.update(report);
