// The columns of a table of trials.

import { html } from "../common/dom.js";
import { formatError, formatFeasibleShare } from "../common/estimate.js";
import { failureKindName, formatNumber, MISSING, shorten } from "../common/format.js";
import { formulaOf, inactiveMark } from "../common/formulas.js";
import {
  AT_MOST_ZERO,
  breaks,
  formatLimits,
  formatMeasure,
  hasSeveralObjectives,
  limitsOf,
  objectiveOf,
} from "../common/goal.js";
import { shortName } from "../common/names.js";
import { dividedBar, formatPercent } from "../common/shares.js";
import {
  digitsOf,
  elementsOf,
  entryOf,
  formatScalar,
  formatValue,
  isScalar,
  optionsOf,
  subscript,
} from "../common/values.js";
import { mixtureSegments } from "./point_tables.js";
import {
  formatDuration,
  isRetracted,
  ownDesignBadge,
  reasonOf,
  trialBadge,
} from "./trial_details.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Limits } from "../common/goal.js" */
/** @import { Estimate, Numeric, Objective, Overview } from "../server/messages.js" */
/** @import { Parameter, Trial, Value } from "../server/messages.js" */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} [key] Unset: it cannot be sorted.
 * @property {string} [style]
 * @property {string} [formula] Set for a derived value.
 * @property {(trial: Trial) => Child} cell
 */

// A space with up to this many variables gets a column for each. A larger space gets a column for
// each parameter, up to this many.
const MAX_PARAMETER_COLUMNS = 12;
const DIGITS = 5;
// About one line and two lines of the column of reasons.
const REASON_START_LENGTH = 44;
const REASON_END_LENGTH = 88;

/**
 * A mixture in a single cell: its bar, with the percentages for a screen reader.
 * @param {Value} value
 */
function mixtureBar(value) {
  const segments = mixtureSegments(value, 3);
  const description = shorten(segments.map(({ text }) => text).join(", "), 200);
  return html("span", { role: "img", "aria-label": description }, dividedBar(segments));
}

/**
 * @param {Parameter} parameter
 * @param {Trial[]} trials
 * @param {boolean} splitsArrays Whether each element of an array gets a column.
 * @returns {Column[]}
 */
function columnsOfParameter(parameter, trials, splitsArrays) {
  const { name, mixture } = parameter;
  const digits = digitsOf(parameter, DIGITS);
  /** @type {(show: (value: Value) => Child) => Column["cell"]} */
  const ifActive = (show) => (trial) => {
    const value = entryOf(trial.params, name);
    return value ? show(value) : inactiveMark();
  };
  /** @type {(index: number, suffix: string) => Column} */
  const elementColumn = (index, suffix) => ({
    heading: name + suffix,
    key: `params.${name}${suffix}`,
    style: optionsOf(parameter) ? "" : "number",
    cell: ifActive((value) => {
      const element = elementsOf(value)[index];
      if (mixture) return formatPercent(Number(element), digits);
      return shortName(formatScalar(element, digits), 32);
    }),
  });
  if (isScalar(parameter)) return [elementColumn(0, "")];

  // An array's shape is read from a value, and there is none if it is inactive in all these trials.
  const example = trials.map(({ params }) => entryOf(params, name)).find(Boolean);
  if (example && splitsArrays) {
    return elementsOf(example).map((_, i) => elementColumn(i, subscript(example, i)));
  }
  /** @param {Value} value */
  const firstElements = (value) => formatValue(value, 5, digits > DIGITS ? digits : 3);
  const style = parameter.spins || parameter.bits ? "symbols" : "";
  return [{ heading: name, style, cell: ifActive(mixture ? mixtureBar : firstElements) }];
}

/**
 * @param {Overview} overview
 * @param {Trial[]} trials
 */
export function parameterColumns({ session, sample }, trials) {
  const splitsArrays = sample.variableCount <= MAX_PARAMETER_COLUMNS;
  return session.spec.parameters
    .slice(0, MAX_PARAMETER_COLUMNS)
    .flatMap((parameter) => columnsOfParameter(parameter, trials, splitsArrays));
}

/**
 * @param {Trial} trial
 * @param {Numeric | undefined} value
 * @param {Limits} limits
 */
function measureCell(trial, value, limits, digits = DIGITS) {
  // In a column of results, a number from an unfinished run would pass for one.
  if (trial.stoppedEarly && value !== undefined) {
    return html("span", { class: "partial", title: `${value} when it was stopped` }, "partial");
  }
  const text = formatMeasure(value, limits, digits);
  const broken = value !== undefined && breaks(limits, value);
  const title = `${value} is not ${formatLimits(limits)}`;
  return broken ? html("strong", { class: "broken", title }, text) : text;
}

/** @type {Column} */
const ID_COLUMN = {
  heading: "Trial",
  key: "id",
  cell: ({ id }) => html("button", { class: "link", value: id, "aria-label": `Trial ${id}` }, id),
};

/** @type {Column} */
const FAILURE_COLUMN = {
  heading: "Failure",
  cell: (trial) => failureKindName(trial).replace("_", " "),
};

/**
 * The start of a long reason, which names the cause, above its end, where a simulator's error is.
 * @param {string} reason
 * @returns {Child}
 */
function briefReason(reason) {
  const text = reason.trim();
  const letters = [...text.replace(/\s+/g, " ")];
  if (letters.length <= REASON_END_LENGTH) return letters.join("");
  const start = shorten(text.split("\n")[0], REASON_START_LENGTH);
  // The last line alone reads best, unless it is as short as "Stop." or a closing bracket.
  const lastLine = [...text.slice(text.lastIndexOf("\n") + 1).replace(/\s+/g, " ")].length;
  const length = lastLine < REASON_END_LENGTH / 4 ? Infinity : lastLine;
  const end = letters.slice(-Math.min(length, REASON_END_LENGTH)).join("");
  return html("div", {}, html("p", { class: "muted" }, start), html("p", {}, `… ${end}`));
}

/** @type {Column} */
const REASON_COLUMN = {
  heading: "Reason",
  style: "reason",
  cell: (trial) => briefReason(reasonOf(trial)),
};

/**
 * The columns for a noisy session's points, each given by one of its trials. Anything that belongs
 * to that single trial is left out.
 * @param {Overview} overview
 * @param {Trial[]} trials
 * @param {Estimate[]} estimates One for each trial.
 * @returns {Column[]}
 */
export function pointColumns(overview, trials, estimates) {
  /** @type {(heading: string, text: (estimate: Estimate) => string) => Column} */
  const column = (heading, text) => ({
    heading,
    style: "number",
    cell: (trial) => text(estimates[trials.indexOf(trial)]),
  });
  return [
    ID_COLUMN,
    column(`Mean ${objectiveOf(overview.session.spec)}`, ({ value }) => formatNumber(value)),
    column("Standard error", (estimate) => formatError(estimate) || "single draw"),
    column("Feasible results", formatFeasibleShare),
    ...parameterColumns(overview, trials),
  ];
}

/**
 * The key by which ListTrials orders by an objective.
 * @param {Objective} objective
 * @param {number} index
 */
export const objectiveKey = ({ metric }, index) => (index === 0 ? "value" : `metrics.${metric}`);

/**
 * @param {Overview} overview
 * @param {Trial[]} trials
 * @returns {Column[]}
 */
export function trialColumns(overview, trials) {
  const { spec, progress } = overview.session;
  const { metrics, constraints } = overview.sample;
  // The trials may be newer than the overview, whose best trial may have been retracted since.
  const stateBadge = (/** @type {Trial} */ trial) =>
    trial.id === progress.bestTrialId && !isRetracted(trial) && !hasSeveralObjectives(spec)
      ? html("span", { class: "badge best" }, spec.noisy ? "at the best point" : "best")
      : trialBadge(trial);
  /** @type {(trial: Trial, name: string) => Numeric | undefined} */
  const metricOf = (trial, name) => entryOf(trial.metrics, name) ?? entryOf(trial.derived, name);
  const objectiveColumns = spec.objectives.map((objective, i) => {
    const { metric } = objective;
    return {
      heading: metric,
      key: objectiveKey(objective, i),
      formula: formulaOf(spec, metric),
      style: "number",
      cell(/** @type {Trial} */ trial) {
        const value = i === 0 ? trial.value : metricOf(trial, metric);
        return measureCell(trial, value, limitsOf(spec, metric), DIGITS + 1);
      },
    };
  });
  const reasons = [FAILURE_COLUMN, REASON_COLUMN].filter(({ cell }) => trials.some(cell));
  // Columns without a value must not push the reasons out of view.
  const hasValues = trials.some(({ value }) => value !== undefined);
  const otherMetrics = metrics.filter(({ name }) =>
    spec.objectives.every(({ metric }) => metric !== name),
  );
  return [
    ID_COLUMN,
    {
      heading: "State",
      key: "state",
      cell: (trial) => html("span", {}, stateBadge(trial), ownDesignBadge(trial)),
    },
    ...(hasValues ? [...objectiveColumns, ...reasons] : [...reasons, ...objectiveColumns]),
    ...parameterColumns(overview, trials),
    ...otherMetrics.map(({ name }) => ({
      heading: name,
      key: `metrics.${name}`,
      style: "number",
      formula: formulaOf(spec, name),
      cell: (/** @type {Trial} */ trial) =>
        measureCell(trial, metricOf(trial, name), limitsOf(spec, name)),
    })),
    ...constraints.map(({ name }, i) => ({
      heading: name,
      style: "number",
      cell: (/** @type {Trial} */ trial) => measureCell(trial, trial.constraints[i], AT_MOST_ZERO),
    })),
    {
      heading: "Worker",
      key: "worker",
      style: "muted",
      cell: (trial) => (trial.imported ? "imported" : shortName(trial.worker, 32) || MISSING),
    },
    {
      heading: "Duration",
      key: "duration",
      style: "number muted",
      cell: (trial) => formatDuration(trial) || MISSING,
    },
  ];
}
