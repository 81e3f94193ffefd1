// Shows everything about one trial: its state, parameters, metrics, constraints and gradient.

import { facts, html, svg } from "../common/dom.js";
import { plainEstimate } from "../common/estimate.js";
import {
  digitsWithin,
  failureKindName,
  formatCount,
  formatNumber,
  formatSeconds,
  formatTime,
} from "../common/format.js";
import { AT_MOST_ZERO, breaks, formatLimits, formatMeasure, limitsOf } from "../common/goal.js";
import {
  boundsOf,
  columnsOf,
  digitsOf,
  elementsOf,
  formatScalar,
  formatValue,
  inOrder,
  plainPoint,
  plainValue,
  searchesLogarithm,
} from "../common/values.js";
import { badge, copyButton } from "../common/widgets.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Limits } from "../common/goal.js" */
/** @import { Scalar } from "../common/values.js" */
/** @import { Estimate, Numeric, Parameter, Spec, Trial, Value } from "../server/messages.js" */

const MAX_ROWS = 100;
const MAX_ELEMENTS = 40;
const LARGEST_MATRIX = 8;
const LONGEST_SPLIT_VECTOR = 12;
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
  const { state, feasible } = trial;
  return badge(state === "TRIAL_STATE_COMPLETED" && !feasible ? "infeasible" : state);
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

/** @param {Value} value */
function valueCell(value, digits = 6) {
  const shape = value.array?.shape ?? [];
  if (!columnsOf(value) || Math.max(...shape) > LARGEST_MATRIX) {
    const style = value.spins || value.bits ? "symbols" : undefined;
    return html("code", { class: style }, formatValue(value, MAX_ELEMENTS, digits));
  }
  const rows = /** @type {Scalar[][]} */ (plainValue(value)).map((row) =>
    row.map((element) => formatScalar(element, 4)),
  );
  const width = Math.max(...rows.flat().map((text) => text.length));
  const lines = rows.map((row) => row.map((text) => text.padStart(width)).join("  "));
  return html("pre", {}, lines.join("\n"));
}

/**
 * A gauge that shows where a number lies between its bounds, if it has both.
 * @param {Parameter} parameter
 * @param {Value} value
 */
function rangeGauge(parameter, value) {
  const range = parameter.real ?? parameter.integer;
  if (!range || range.lower === range.upper) return undefined;
  const warp = searchesLogarithm(parameter) ? Math.log : Number;
  const [lower, upper, at] = [range.lower, range.upper, Number(plainValue(value))].map(warp);
  if (!Number.isFinite(upper - lower)) return undefined;
  const formatBound = (/** @type {number} */ bound) => formatNumber(bound, digitsWithin(range, 6));
  const x = `${(100 * (at - lower)) / (upper - lower)}%`;
  return html(
    "span",
    { class: "gauge hint" },
    html("span", {}, formatBound(range.lower)),
    svg(
      "svg",
      { "aria-hidden": "true" },
      svg("line", { x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
      svg("circle", { cx: x, cy: "50%", r: 4 }),
    ),
    html("span", {}, formatBound(range.upper)),
  );
}

/**
 * Splits a short vector into one real parameter for each element. Other parameters stay whole.
 * @param {Parameter} parameter
 * @param {Value} value
 * @returns {[Parameter, Value][]}
 */
function splitShortVector(parameter, value) {
  const { name, vector } = parameter;
  if (!vector || vector.size > LONGEST_SPLIT_VECTOR) return [[parameter, value]];
  return elementsOf(value).map((element, i) => {
    const real = { ...boundsOf(vector, i), log: false, values: [], series: "SERIES_UNSPECIFIED" };
    return [{ name: `${name}[${i}]`, real }, { real: Number(element) }];
  });
}

/**
 * A table of names and values with the caption `name`, or false if there are no entries.
 * @template Entry
 * @param {string} name
 * @param {Entry[]} entries
 * @param {(entry: Entry) => [name: string, value: Child, remark?: Child]} cellsOf
 * @param {number} omitted How many more there are than `entries` holds.
 */
export function namedValues(name, entries, cellsOf, omitted = 0) {
  const rows = entries.slice(0, MAX_ROWS).map((entry) => {
    const [heading, value, remark] = cellsOf(entry);
    return html(
      "tr",
      {},
      html("th", { scope: "row" }, heading),
      html("td", { colspan: remark ? 1 : 2 }, value),
      remark && html("td", { class: "remark" }, remark),
    );
  });
  const rest = entries.length + omitted - rows.length;
  const more = html("td", { colspan: 3, class: "hint" }, `and ${formatCount(rest)} more`);
  const body = html("tbody", {}, ...rows, rest > 0 && html("tr", {}, more));
  return rows.length > 0 && html("table", { class: "named" }, html("caption", {}, name), body);
}

/**
 * The tables of the trial's parameters, and of its metrics and constraints.
 * @param {Spec} spec
 * @param {Trial} trial
 */
export function pointTables(spec, trial) {
  /** @typedef {[name: string, value: Numeric, limits: Limits]} Measure */
  const measures = [
    ...Object.entries(trial.metrics)
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([name, value]) => /** @type {Measure} */ ([name, value, limitsOf(spec, name)])),
    ...trial.constraints.map(
      (value, i) => /** @type {Measure} */ ([`constraints[${i}]`, value, AT_MOST_ZERO]),
    ),
  ];
  const params = spec.parameters.flatMap((each) => splitShortVector(each, trial.params[each.name]));
  const caption = spec.noisy ? `Metrics of a single draw, trial ${trial.id}` : "Metrics";
  return [
    namedValues("Parameters", params, ([parameter, value]) => [
      parameter.name,
      valueCell(value, digitsOf(parameter)),
      rangeGauge(parameter, value),
    ]),
    namedValues(caption, measures, ([name, value, limits]) => {
      const [rule, tone] = [formatLimits(limits), breaks(limits, value) ? "bad" : "good"];
      const verdict = `${tone === "bad" ? "not " : ""}${rule}`;
      const remark = rule && html("span", { class: `badge ${tone}` }, verdict);
      return [name, html("code", {}, formatMeasure(value, limits)), remark];
    }),
  ];
}

/**
 * @param {Spec} spec
 * @param {Trial} trial
 * @returns {Child[]}
 */
export function trialDetails(spec, trial) {
  return [
    facts([
      ["State", html("span", {}, trialBadge(trial), ownDesignBadge(trial))],
      ["Failure", FAILURE_MEANINGS[failureKindName(trial)] ?? failureKindName(trial)],
      [spec.noisy ? "This draw" : "Value", trial.value !== undefined && String(trial.value)],
      ["Worker", workerOf(trial)],
      ["Started", trial.startTime && formatTime(trial.startTime)],
      ["Duration", formatDuration(trial)],
      ["Attempts", trial.attempt > 1 && String(trial.attempt)],
      ["Seed", String(trial.seed)],
      ["Residuals", trial.residualCount > 0 && formatCount(trial.residualCount)],
    ]),
    isRetracted(trial) && html("p", { class: "notice warning" }, RETRACTION_NOTICE),
    reasonOf(trial) && html("pre", { class: "reason", tabindex: 0 }, trial.reason),
    ...pointTables(spec, trial),
    namedValues("Gradient", inOrder(spec, trial.gradient), ([name, value]) => [
      name,
      valueCell(value),
    ]),
  ];
}
