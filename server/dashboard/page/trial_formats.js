// Trials as CSV and JSON Lines, in the forms of `natgrad export`, which `natgrad import` reads.

import { failureKindName, stateName } from "./format.js";
import { elementsOf, inOrder, plainPoint, subscript } from "./values.js";

/** @import { Spec, Trial, Value } from "./messages.js" */
/** @import { Scalar } from "./values.js" */

/** @param {Trial} trial */
const bookkeeping = (trial) => ({
  reason: trial.reason,
  worker: trial.worker,
  attempt: trial.attempt,
  seed: trial.seed,
  imported: trial.imported,
  start_time: trial.startTime ?? null,
  end_time: trial.endTime ?? null,
  failure_kind: failureKindName(trial) || null,
});

/** @param {Trial} trial */
const outcome = (trial) => ({
  id: Number(trial.id),
  state: stateName(trial.state),
  value: trial.value ?? null,
  feasible: trial.feasible,
});

/**
 * @param {Spec} spec
 * @param {Trial[]} trials
 */
export function jsonLines(spec, trials) {
  return trials.map((trial) => {
    const record = {
      ...outcome(trial),
      params: plainPoint(spec, trial.params),
      metrics: trial.metrics,
      constraints: trial.constraints,
      gradient: plainPoint(spec, trial.gradient),
      ...bookkeeping(trial),
      ...(trial.residuals.length > 0 && { residuals: trial.residuals }),
    };
    return `${JSON.stringify(record)}\n`;
  });
}

/** @param {string} text */
const enclosed = (text) =>
  /[",;\t\r\n]|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;

/**
 * A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first.
 * @param {Scalar} scalar
 */
function cell(scalar) {
  if (typeof scalar !== "string") return String(scalar ?? "");
  return enclosed(/^[=+\-@' \t\r\n]/.test(scalar) ? `'${scalar}` : scalar);
}

/**
 * Text that might be taken for another kind of option is marked as well.
 * @param {Scalar} option
 */
function optionCell(option) {
  if (typeof option !== "string") return String(option);
  const ambiguous = /^(|[\d.].*|(true|false|null|nan|inf|infinity)\s*)$/is.test(option);
  return ambiguous ? enclosed(`'${option}`) : cell(option);
}

/**
 * A trial's cells by heading, in groups that stand side by side.
 * @param {Spec} spec
 * @param {Trial} trial
 * @returns {string[][][]}
 */
function cellGroups(spec, trial) {
  /** @type {(prefix: string, values: Record<string, Value>) => string[][]} */
  const elements = (prefix, values) =>
    inOrder(spec, values).flatMap(([name, value]) =>
      elementsOf(value).map((each, i) => [
        `${prefix}.${name}${subscript(value, i, "][")}`,
        optionCell(each),
      ]),
    );
  /** @type {(record: Record<string, Scalar>, prefix?: string) => string[][]} */
  const fields = (record, prefix = "") =>
    Object.entries(record).map(([name, scalar]) => [prefix + name, cell(scalar)]);
  return [
    fields(outcome(trial)),
    elements("params", trial.params),
    fields(trial.metrics, "metrics."),
    trial.constraints.map((number, i) => [`constraints[${i}]`, cell(number)]),
    elements("gradient", trial.gradient),
    fields(bookkeeping(trial)),
    trial.residuals.map((number, i) => [`residuals[${i}]`, cell(number)]),
  ];
}

/**
 * @param {Spec} spec
 * @param {Trial[]} trials
 */
export function csvLines(spec, trials) {
  /** @type {Set<string>[]} */
  const groups = [];
  for (const trial of trials) {
    cellGroups(spec, trial).forEach((cells, i) => {
      for (const [heading] of cells) (groups[i] ??= new Set()).add(heading);
    });
  }
  const headings = groups.flatMap((group) => {
    const names = [...group];
    return names[0].startsWith("metrics.") ? names.sort() : names;
  });
  const rows = trials.map((trial) => {
    const cells = Object.fromEntries(cellGroups(spec, trial).flat());
    return headings.map((heading) => cells[heading] ?? "").join(",");
  });
  return [headings.map(cell).join(","), ...rows].map((line) => `${line}\n`);
}
