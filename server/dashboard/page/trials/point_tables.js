// The tables that show one trial's parameters, metrics and constraints.

import { html, svg } from "../common/dom.js";
import { digitsWithin, formatCount, formatNumber } from "../common/format.js";
import { briefFormula, derivedMark, formulaOf, inactiveMark } from "../common/formulas.js";
import { AT_MOST_ZERO, breaks, formatLimits, formatMeasure, limitsOf } from "../common/goal.js";
import { dividedBar, formatPercent, largestOf, segmentKey, segmentsOf } from "../common/shares.js";
import {
  boundsOf,
  columnsOf,
  digitsOf,
  elementsOf,
  entryOf,
  formatScalar,
  formatValue,
  plainValue,
  searchesLogarithm,
} from "../common/values.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Limits } from "../common/goal.js" */
/** @import { Scalar } from "../common/values.js" */
/** @import { Numeric, Parameter, Spec, Trial, Value } from "../server/messages.js" */
/** @typedef {[name: Child, value: Child, remark?: Child]} Cells */

const MAX_ROWS = 100;
const MAX_ELEMENTS = 40;
const LARGEST_MATRIX = 8;
const LONGEST_SPLIT_VECTOR = 12;
const MAX_NAMED_SHARES = 12;

/** @param {Value} value */
export function valueCell(value, digits = 6) {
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
 * @param {Value | undefined} value
 * @returns {[Parameter, Value | undefined][]}
 */
function splitShortVector(parameter, value) {
  const { name, vector } = parameter;
  if (!value || !vector || vector.size > LONGEST_SPLIT_VECTOR) return [[parameter, value]];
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
 * @param {(entry: Entry) => Cells} cellsOf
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
 * A mixture's shares, named such as "[2] 25%".
 * @param {Value} value
 */
export const mixtureSegments = (value, digits = 6) =>
  segmentsOf(elementsOf(value).map(Number), (share, i) => `[${i}] ${formatPercent(share, digits)}`);

/**
 * A mixture as a divided bar with its percentages. Of many shares only the largest are named.
 * @param {Value} value
 */
export function mixtureCell(value) {
  const segments = mixtureSegments(value);
  const rest = segments.length - MAX_NAMED_SHARES;
  const named = rest > 0 ? largestOf(segments, MAX_NAMED_SHARES) : segments;
  const more = rest > 0 && html("span", { class: "hint" }, `and ${formatCount(rest)} more`);
  const keys = html("div", { class: "row" }, ...named.map(segmentKey), more);
  return html("div", { class: "mixture" }, dividedBar(segments), keys);
}

/**
 * @param {[Parameter, Value | undefined]} entry
 * @returns {Cells}
 */
function parameterCells([parameter, value]) {
  const { name, when = "", mixture } = parameter;
  if (!value) {
    const condition = html("span", { class: "hint" }, " · needs ", briefFormula(when));
    return [name, html("span", {}, inactiveMark(), condition)];
  }
  if (mixture) return [name, mixtureCell(value)];
  return [name, valueCell(value, digitsOf(parameter)), rangeGauge(parameter, value)];
}

/** @typedef {{name: string, value: Numeric, limits: Limits, formula: string}} Measure */

/**
 * @param {Spec} spec
 * @param {Trial} trial
 * @returns {Measure[]}
 */
function measuresOf(spec, trial) {
  const metrics = Object.entries({ ...trial.derived, ...trial.metrics })
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, value]) => ({
      name,
      value,
      limits: limitsOf(spec, name),
      formula: formulaOf(spec, name),
    }));
  const constraints = trial.constraints.map((value, i) => ({
    name: `constraints[${i}]`,
    value,
    limits: AT_MOST_ZERO,
    formula: "",
  }));
  return [...metrics, ...constraints];
}

/**
 * @param {Measure} measure
 * @returns {Cells}
 */
function measureCells({ name, value, limits, formula }) {
  const [demand, tone] = [formatLimits(limits), breaks(limits, value) ? "bad" : "good"];
  const verdict = `${tone === "bad" ? "not " : ""}${demand}`;
  const origin = formula && html("span", { class: "hint" }, " = ", briefFormula(formula));
  return [
    html("span", {}, name, derivedMark(formula)),
    html("span", {}, html("code", {}, formatMeasure(value, limits)), origin),
    demand && html("span", { class: `badge ${tone}` }, verdict),
  ];
}

/**
 * A number that was told for an unfinished run says nothing about a limit, so it gets no verdict.
 * @param {Measure} measure
 * @returns {Cells}
 */
const partialCells = ({ name, value, formula }) => [
  html("span", {}, name, derivedMark(formula)),
  html("span", { class: "partial" }, `${formatNumber(value)} when stopped`),
];

/**
 * The tables of the trial's parameters, and of its metrics and constraints.
 * @param {Spec} spec
 * @param {Trial} trial
 */
export function pointTables(spec, trial) {
  const params = spec.parameters.flatMap((parameter) =>
    splitShortVector(parameter, entryOf(trial.params, parameter.name)),
  );
  const caption = spec.noisy ? `Metrics of a single draw, trial ${trial.id}` : "Metrics";
  const measures = measuresOf(spec, trial);
  return [
    namedValues("Parameters", params, parameterCells),
    trial.stoppedEarly
      ? namedValues("Partial metrics, which are not results", measures, partialCells)
      : namedValues(caption, measures, measureCells),
  ];
}
