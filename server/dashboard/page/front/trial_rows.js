// The trials that have a value, as rows of numbers: those of the overview's sample, and the front's
// members or the best trial, which the sample may lack.

import { html } from "../common/dom.js";
import { formatBeside } from "../common/format.js";
import { AT_MOST_ZERO, formatMeasure, hasSeveralObjectives, limitsOf } from "../common/goal.js";
import { formatPercent } from "../common/shares.js";
import {
  digitsOf,
  elementsOf,
  entryOf,
  formatScalar,
  optionLabels,
  optionsOf,
  searchesLogarithm,
  variableOf,
} from "../common/values.js";

/** @import { Limits } from "../common/goal.js" */
/** @import { Column, Numeric, Overview, Spec, Trial } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */

/**
 * One number that each trial has. It is NaN for an inactive variable or a metric that was not told.
 * @typedef {object} Dimension
 * @property {"objective" | "metric" | "variable"} role
 * @property {string} name
 * @property {string[]} labels Unless empty, the number is an index of these.
 * @property {boolean} [log] Unset: the numbers decide.
 * @property {boolean} [whole] Whether the numbers are integers.
 * @property {Limits} [limits]
 * @property {number} [threshold]
 * @property {(number: number) => string} format
 * @property {(trial: Trial) => number} ofTrial
 * @property {number[]} sampled For each trial of the sample. Empty if the sample lacks it.
 */

/** @typedef {"front" | "beyond" | "best" | "completed" | "infeasible"} RowKind */
/** @typedef {{id: string, kind: RowKind, values: number[]}} Row A value for each dimension. */

/** @type {(columns: Column[], name: string) => number[]} */
const numbersOf = (columns, name) =>
  columns.find((column) => column.name === name)?.values.map(Number) ?? [];

/**
 * @param {Overview} overview
 * @param {string} name
 * @returns {Dimension}
 */
export function variableDimension({ session, sample }, name) {
  const { parameter, read } = variableOf(session.spec, name);
  const options = optionsOf(parameter)?.map((option) => elementsOf(option)[0]);
  const labels = optionLabels(parameter);
  const digits = digitsOf(parameter, 5);
  const isTwoValued = labels.length > 0 && !options;
  /** @param {number} number A spin's two values become the indices 0 and 1. */
  const indexed = (number) => (isTwoValued ? Math.max(number, 0) : number);
  return {
    role: "variable",
    name,
    labels,
    log: searchesLogarithm(parameter),
    whole: Boolean(parameter.integer),
    format(number) {
      if (parameter.mixture) return formatPercent(number, digits);
      return labels[number] ?? formatScalar(number, digits);
    },
    ofTrial({ params }) {
      const scalar = read(params);
      if (scalar === undefined) return NaN;
      return options ? options.indexOf(scalar) : indexed(Number(scalar));
    },
    sampled: numbersOf(sample.variables, name).map(indexed),
  };
}

/**
 * @param {string} name
 * @param {Limits} limits
 * @param {(trial: Trial) => Numeric | undefined} read
 * @param {number[]} sampled
 * @returns {Dimension}
 */
const measureDimension = (name, limits, read, sampled) => ({
  role: "metric",
  name,
  labels: [],
  limits,
  format: (number) => formatMeasure(number, limits, 5),
  ofTrial: (trial) => Number(read(trial)),
  sampled,
});

/** @type {(spec: Spec, name: string, sampled: number[]) => Dimension} */
const metricDimension = (spec, name, sampled) =>
  measureDimension(name, limitsOf(spec, name), ({ metrics }) => entryOf(metrics, name), sampled);

/**
 * @param {Overview} overview
 * @returns {Dimension[]}
 */
export const objectiveDimensions = ({ session: { spec }, sample }) =>
  spec.objectives.map(({ metric, threshold }, i) => {
    const sampled = i === 0 ? sample.values.map(Number) : numbersOf(sample.metrics, metric);
    const dimension = metricDimension(spec, metric, sampled);
    const { lower, upper } = limitsOf(spec, metric);
    const levels = [lower, upper, Number(threshold)];
    return {
      ...dimension,
      role: "objective",
      threshold,
      format: (number) => formatBeside(number, levels),
    };
  });

/**
 * The objectives, then the metrics and constraints that have limits, then the sample's variables.
 * @param {Overview} overview
 */
export function allDimensions(overview) {
  const { session, sample } = overview;
  const { spec } = session;
  /** @param {Column} column */
  const isOnlyLimited = ({ name }) =>
    spec.constraints.some(({ metric }) => metric === name) &&
    !spec.objectives.some(({ metric }) => metric === name);
  return [
    ...objectiveDimensions(overview),
    ...sample.metrics
      .filter(isOnlyLimited)
      .map(({ name, values }) => metricDimension(spec, name, values.map(Number))),
    ...sample.constraints.map(({ name, values }, i) =>
      measureDimension(name, AT_MOST_ZERO, (trial) => trial.constraints[i], values.map(Number)),
    ),
    ...sample.variables.map(({ name }) => variableDimension(overview, name)),
  ];
}

/**
 * The front's members or, with one objective, the best trial. Under noise, their objectives are
 * the means at their points.
 * @param {Snapshot} snapshot
 * @returns {{trial: Trial, kind: RowKind, values: number[]}[]}
 */
function leaders({ overview: { session }, front }) {
  const { spec, bestTrial, progress } = session;
  if (!hasSeveralObjectives(spec)) {
    const values = [Number(progress.bestValue)];
    return bestTrial ? [{ trial: bestTrial, kind: "best", values }] : [];
  }
  return (front?.members ?? []).map(({ trial, values, beyondThresholds }) => ({
    trial,
    kind: beyondThresholds ? "beyond" : "front",
    values,
  }));
}

/** @param {Row} row */
export const isLeader = ({ kind }) => kind !== "completed" && kind !== "infeasible";

/**
 * @param {Snapshot} snapshot
 * @param {Dimension[]} dimensions Any objectives must come first, in their order.
 * @param {Trial[]} [trials] Trials with a value, to take in place of the sample.
 * @returns {Row[]} The leaders come last, so that they are drawn on top.
 */
export function trialRows(snapshot, dimensions, trials) {
  const { ids, states, feasible, stoppedEarly } = snapshot.overview.sample;
  /** @type {(id: string, isFeasible: boolean, values: number[]) => Row} */
  const plain = (id, isFeasible, values) => ({
    id,
    kind: isFeasible ? "completed" : "infeasible",
    values,
  });
  const others =
    trials?.map((trial) =>
      plain(trial.id, trial.feasible, dimensions.map(({ ofTrial }) => ofTrial(trial))),
    ) ??
    ids
      .map((id, i) => plain(id, feasible[i], dimensions.map(({ sampled }) => sampled[i] ?? NaN)))
      .filter((_, i) => states[i] === "TRIAL_STATE_COMPLETED" && !stoppedEarly[i]);
  const leading = leaders(snapshot).map(({ trial, kind, values }) => ({
    id: trial.id,
    kind,
    values: dimensions.map(({ role, ofTrial }, i) =>
      role === "objective" ? values[i] : ofTrial(trial),
    ),
  }));
  const leadingIds = new Set(leading.map(({ id }) => id));
  return [...others.filter(({ id }) => !leadingIds.has(id)), ...leading];
}

/**
 * What a legend calls each kind of row. A feasible trial that is not a listed member is known to be
 * dominated only if all members are listed and its result is exact.
 * @param {Snapshot} snapshot
 * @returns {Record<RowKind, string>}
 */
export function kindNames({ overview: { session }, front }) {
  const isWhole = front !== undefined && front.members.length === Number(front.size);
  const feasible = session.spec.noisy ? "Single draw" : isWhole ? "Dominated" : "Feasible";
  return {
    front: "Front",
    beyond: "Beyond the thresholds",
    best: "Best",
    completed: feasible,
    infeasible: "Infeasible",
  };
}

/**
 * The legend's entries for the kinds that occur among the rows.
 * @param {Snapshot} snapshot
 * @param {Row[]} rows
 */
export const kindKeys = (snapshot, rows) =>
  Object.entries(kindNames(snapshot)).map(
    ([kind, name]) =>
      rows.some((row) => row.kind === kind) && html("span", { class: `mark as-${kind}` }, name),
  );
