// Shows everything about one trial: its state, parameters, metrics, constraints and gradient.

import { facts, html } from "../common/dom.js";
import { plainEstimate } from "../common/estimate.js";
import {
  failureKindName,
  formatCount,
  formatNumber,
  formatSeconds,
  formatTime,
  shorten,
  trialStateName,
} from "../common/format.js";
import { hasSeveralObjectives } from "../common/goal.js";
import { inOrder, plainPoint } from "../common/values.js";
import { badge, copyButton } from "../common/widgets.js";
import { namedValues, pointTables, valueCell } from "./point_tables.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Estimate, Progress, Session, Spec, Trial } from "../server/messages.js" */

const RETRACTION_NOTICE = "This result no longer counts. It was retracted for this reason:";

/** @type {Record<string, string>} */
const FAILURE_MEANINGS = {
  reported: "reported: the worker said that this point cannot be evaluated",
  not_finite: "not finite: a number that the goal needs is NaN, infinite or missing",
  killed: "killed: its evaluation was ended from outside, again and again",
};

/**
 * Whether the trial has a result that counts, and so can be retracted.
 * @param {Trial} trial
 */
export const hasResult = ({ state }) =>
  state === "TRIAL_STATE_COMPLETED" || state === "TRIAL_STATE_FAILED";

/** @param {Trial} trial */
export const isRetracted = ({ state }) => state === "TRIAL_STATE_RETRACTED";

/**
 * Whether the trial is a design that no worker has had yet. Any other queued trial lost its worker.
 * @param {Trial} trial
 */
const isWaitingDesign = ({ state, enqueued, startTime }) =>
  state === "TRIAL_STATE_QUEUED" && enqueued && !startTime;

/** @param {Trial} trial */
export function trialBadge(trial) {
  if (isWaitingDesign(trial)) return html("span", { class: "badge passing" }, "queued");
  const name = trialStateName(trial);
  return badge(name === "completed" && !trial.feasible ? "infeasible" : name);
}

/** @param {Trial} trial */
export const ownDesignBadge = ({ enqueued }) =>
  enqueued && html("span", { class: "badge own" }, "own design");

/**
 * What went wrong with the trial. Nothing has gone wrong with a design that waits for its turn.
 * @param {Trial} trial
 */
export const reasonOf = (trial) => (isWaitingDesign(trial) ? "" : trial.reason);

/** @param {Trial} trial */
function workerOf(trial) {
  if (trial.imported) return "none: it was imported";
  return isWaitingDesign(trial) ? "none yet: it waits for its turn" : trial.worker;
}

/**
 * How long the trial ran. Empty unless it has started and ended.
 * @param {Trial} trial
 */
export const formatDuration = ({ startTime, endTime }) =>
  startTime && endTime ? formatSeconds((Date.parse(endTime) - Date.parse(startTime)) / 1000) : "";

/**
 * A button that copies a point as JSON with every digit, together with its estimate if it has one.
 * @param {() => {spec: Spec, trial: Trial, estimate?: Estimate}} source
 */
export const copyPointButton = (source) =>
  copyButton("Copy as JSON", () => {
    const { spec, trial, estimate } = source();
    const params = plainPoint(spec, trial.params);
    return JSON.stringify(estimate ? { params, estimate: plainEstimate(estimate) } : params);
  });

/**
 * Where a trial was stopped early, such as "at step 12 of about 100".
 * @param {Trial} trial
 * @param {Progress} progress
 */
function formatStop({ lastMeasurement }, { curves }) {
  if (!lastMeasurement) return "before its end, with no measurement";
  const finalStep = curves?.finalStep ?? 0;
  const whole = lastMeasurement.step < finalStep ? ` of about ${formatNumber(finalStep, 3)}` : "";
  return `at step ${formatNumber(lastMeasurement.step)}${whole}`;
}

/** @param {Trial} trial */
const guessOf = ({ estimatedValue }) =>
  estimatedValue !== undefined &&
  html("span", { class: "partial" }, `${formatNumber(estimatedValue, 3)}, which is not a result`);

/**
 * What has happened to the trial.
 * @param {Session} session
 * @param {Trial} trial
 * @returns {Child[]}
 */
export function trialFacts({ spec, progress }, trial) {
  const hasOneValue = trial.value !== undefined && !hasSeveralObjectives(spec);
  // The whole reason opens at its end, so its first line is repeated above it.
  const [cause, ...output] = failureKindName(trial) ? trial.reason.trim().split("\n") : [];
  return [
    facts([
      ["State", html("span", {}, trialBadge(trial), ownDesignBadge(trial))],
      ["Failure", FAILURE_MEANINGS[failureKindName(trial)] ?? failureKindName(trial)],
      ["Cause", output.length > 0 && shorten(cause, 200)],
      [spec.noisy ? "This draw" : "Value", hasOneValue && String(trial.value)],
      ["Stopped", trial.stoppedEarly && formatStop(trial, progress)],
      ["The search's guess", guessOf(trial)],
      ["Worker", workerOf(trial)],
      ["Started", trial.startTime && formatTime(trial.startTime)],
      ["Duration", formatDuration(trial)],
      ["Attempts", trial.attempt > 1 && String(trial.attempt)],
      ["Seed", String(trial.seed)],
      ["Residuals", trial.residualCount > 0 && formatCount(trial.residualCount)],
    ]),
    isRetracted(trial) && html("p", { class: "notice warning" }, RETRACTION_NOTICE),
    reasonOf(trial) && html("pre", { class: "reason", tabindex: 0 }, trial.reason),
  ];
}

/**
 * The trial's numbers.
 * @param {Spec} spec
 * @param {Trial} trial
 * @returns {Child[]}
 */
export function trialTables(spec, trial) {
  const caption = trial.stoppedEarly ? "Gradient when stopped" : "Gradient";
  const gradient = inOrder(spec, trial.gradient);
  return [
    ...pointTables(spec, trial),
    namedValues(caption, gradient, ([name, value]) => [name, valueCell(value)]),
  ];
}
