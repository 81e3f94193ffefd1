// The table that shows how far each running trial has come.

import { html } from "../common/dom.js";
import { formatNumber, formatSeconds, MISSING } from "../common/format.js";
import { objectiveOf } from "../common/goal.js";
import { shortName } from "../common/names.js";
import { MAX_CURVES } from "./curve_messages.js";

/** @import { Overview } from "../server/messages.js" */
/** @import { Curve, Curves } from "./curve_messages.js" */
/** @typedef {Pick<Curve, "trialId" | "steps" | "values" | "worker" | "startTime">} Run */

/** @param {{state: string}} trial */
const isRunning = ({ state }) => state === "TRIAL_STATE_RUNNING";

/**
 * The running trials, by id. The overview adds those that have no measurement yet, which a full
 * answer cannot tell from those that it has left out.
 * @param {Overview} overview
 * @param {Curves} answer
 * @returns {Run[]}
 */
function runsOf({ attempts }, { curves }) {
  const measured = new Set(curves.map(({ trialId }) => trialId));
  const silent = attempts
    .filter((each) => isRunning(each) && !measured.has(each.trialId) && curves.length < MAX_CURVES)
    .map((attempt) => ({ ...attempt, steps: [], values: [] }));
  return [...curves.filter(isRunning), ...silent].sort((a, b) => +a.trialId - +b.trialId);
}

/**
 * @param {Run} run
 * @param {number | undefined} finalStep
 */
function stepCell({ trialId, steps }, finalStep) {
  const step = steps.at(-1);
  if (step === undefined) return html("span", { class: "muted" }, "none yet");
  if (!finalStep) return formatNumber(step);
  const bar = { max: finalStep, value: step, "aria-label": `Progress of trial ${trialId}` };
  const usual = step > finalStep ? ", past the usual" : " of about";
  const rest = html("span", { class: "muted" }, `${usual} ${formatNumber(finalStep, 3)}`);
  return html("div", {}, formatNumber(step), rest, html("progress", bar));
}

/**
 * Its buttons have no listeners, and their values are trials' ids. False if no trial is running.
 * @param {Overview} overview
 * @param {Curves} answer
 * @param {string} time By the server's clock.
 */
export function runningTable(overview, answer, time) {
  /** @param {Run} run */
  function rowOf(run) {
    const { trialId: id, values, worker, startTime } = run;
    const seconds = Math.round((Date.parse(time) - Date.parse(startTime ?? time)) / 1000);
    const link = { class: "link", value: id, "aria-label": `Running trial ${id}` };
    return html(
      "tr",
      { "data-key": id },
      html("td", {}, html("button", link, id)),
      html("td", { class: "step" }, stepCell(run, answer.progress.curves?.finalStep)),
      html("td", { class: "number" }, formatNumber(values.at(-1))),
      html("td", { class: "number" }, formatSeconds(Math.max(0, seconds))),
      html("td", { class: "muted" }, shortName(worker, 32) || MISSING),
    );
  }

  /** @type {(text: string, style?: string) => HTMLElement} */
  const heading = (text, style) => html("th", { scope: "col", class: style }, text);
  const headings = html(
    "tr",
    {},
    heading("Running"),
    heading("Step"),
    heading(`Latest ${shortName(objectiveOf(overview.session.spec), 24)}`, "number"),
    heading("Time", "number"),
    heading("Worker"),
  );
  const rows = runsOf(overview, answer).map(rowOf);
  const parts = [html("thead", {}, headings), html("tbody", {}, ...rows)];
  return rows.length > 0 && html("table", { "aria-label": "Running trials" }, ...parts);
}
