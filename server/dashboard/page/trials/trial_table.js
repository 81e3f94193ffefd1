// A table of trials. A click on a trial's number opens its details.

import { fill, html } from "../common/dom.js";
import { formatError, formatFeasibleShare } from "../common/estimate.js";
import {
  failureKindName,
  formatNumber,
  MISSING,
  shorten,
  shortenInside,
} from "../common/format.js";
import {
  AT_MOST_ZERO,
  breaks,
  formatLimits,
  formatMeasure,
  limitsOf,
  objectiveOf,
} from "../common/goal.js";
import {
  digitsOf,
  elementsOf,
  formatScalar,
  formatValue,
  isArray,
  optionsOf,
  subscript,
} from "../common/values.js";
import { dialog } from "../common/widgets.js";
import {
  copyPointButton,
  formatDuration,
  isRetracted,
  ownDesignBadge,
  reasonOf,
  trialBadge,
  trialDetails,
} from "./trial_details.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Limits } from "../common/goal.js" */
/** @import { Estimate, Numeric, Overview, Spec, Trial } from "../server/messages.js" */
/** @typedef {{key: string, descending: boolean}} Order The key is one of ListTrials.order_by. */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} [key] Unset: it cannot be sorted.
 * @property {string} [style]
 * @property {(trial: Trial) => Child} cell
 */

// A space with up to this many variables gets a column for each. A larger space gets a column for
// each parameter, up to this many.
const MAX_PARAMETER_COLUMNS = 12;
const DIGITS = 5;

/**
 * @param {Overview} overview
 * @param {Trial} example
 * @returns {Column[]}
 */
function parameterColumns({ session, sample }, example) {
  return session.spec.parameters.slice(0, MAX_PARAMETER_COLUMNS).flatMap((parameter) => {
    const { name } = parameter;
    const value = example.params[name];
    const digits = digitsOf(parameter, DIGITS);
    if (isArray(value) && sample.variableCount > MAX_PARAMETER_COLUMNS) {
      /** @type {Column} */
      const column = {
        heading: name,
        style: value.array ? "" : "symbols",
        cell: ({ params }) => formatValue(params[name], 5, digits > DIGITS ? digits : 3),
      };
      return [column];
    }
    return elementsOf(value).map((_, i) => ({
      heading: name + subscript(value, i),
      key: `params.${name}${subscript(value, i)}`,
      style: optionsOf(parameter) ? "" : "number",
      cell: ({ params }) => shorten(formatScalar(elementsOf(params[name])[i], digits), 32),
    }));
  });
}

/**
 * @param {Numeric | undefined} value
 * @param {Limits} limits
 */
function measureCell(value, limits, digits = DIGITS) {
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

/** @type {Column} */
const REASON_COLUMN = {
  heading: "Reason",
  style: "reason",
  cell: (trial) => shorten(reasonOf(trial), 200),
};

/**
 * The columns for a noisy session's points, each given by one of its trials. Anything that belongs
 * to that single trial is left out.
 * @param {Overview} overview
 * @param {Trial[]} trials
 * @param {Estimate[]} estimates One for each trial.
 * @returns {Column[]}
 */
function pointColumns(overview, trials, estimates) {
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
    ...parameterColumns(overview, trials[0]),
  ];
}

/**
 * @param {Overview} overview
 * @param {Trial[]} trials
 * @returns {Column[]}
 */
function trialColumns(overview, trials) {
  const { spec, progress } = overview.session;
  const { metrics, constraints } = overview.sample;
  // The trials may be newer than the overview, whose best trial may have been retracted since.
  const stateBadge = (/** @type {Trial} */ trial) =>
    trial.id === progress.bestTrialId && !isRetracted(trial)
      ? html("span", { class: "badge best" }, spec.noisy ? "at the best point" : "best")
      : trialBadge(trial);
  return [
    ID_COLUMN,
    {
      heading: "State",
      key: "state",
      cell: (trial) => html("span", {}, stateBadge(trial), ownDesignBadge(trial)),
    },
    {
      heading: objectiveOf(spec),
      key: "value",
      style: "number",
      cell: ({ value }) => measureCell(value, limitsOf(spec, objectiveOf(spec)), DIGITS + 1),
    },
    ...[FAILURE_COLUMN, REASON_COLUMN].filter(({ cell }) => trials.some(cell)),
    ...parameterColumns(overview, trials[0]),
    ...metrics.map(({ name }) => ({
      heading: name,
      key: `metrics.${name}`,
      style: "number",
      cell: (/** @type {Trial} */ { metrics }) =>
        measureCell(Object.hasOwn(metrics, name) ? metrics[name] : undefined, limitsOf(spec, name)),
    })),
    ...constraints.map(({ name }, i) => ({
      heading: name,
      style: "number",
      cell: (/** @type {Trial} */ trial) => measureCell(trial.constraints[i], AT_MOST_ZERO),
    })),
    {
      heading: "Worker",
      key: "worker",
      style: "muted",
      cell: (trial) => (trial.imported ? "imported" : shortenInside(trial.worker, 32) || MISSING),
    },
    {
      heading: "Duration",
      key: "duration",
      style: "number muted",
      cell: (trial) => formatDuration(trial) || MISSING,
    },
  ];
}

/**
 * @param {Column} column
 * @param {Order | undefined} order
 */
function headingCell({ heading, key, style }, order) {
  const text = shorten(heading, 32);
  const direction = order?.descending ? "descending" : "ascending";
  return html(
    "th",
    {
      class: style,
      "data-key": key ?? heading,
      "aria-sort": key && key === order?.key ? direction : undefined,
    },
    key && order ? html("button", { class: "sort", value: key }, text) : text,
  );
}

/**
 * @param {string} name
 * @param {(key: string) => void} [onSort]
 * @param {import("./trial_actions.js").TrialActions} [actions] Unset in a report.
 */
export function trialTable(name, onSort, actions) {
  /** @type {{spec: Spec, trials: Trial[]}} */
  let shown;
  /** @type {{spec: Spec, trial: Trial}} */
  let opened;
  const body = html("div", { class: "stack" });
  const buttons = [copyPointButton(() => opened), ...(actions?.buttons ?? [])];
  const details = dialog("Trial", body, html("div", { class: "row" }, ...buttons), actions?.form);
  const rows = html("div", { class: "card flush scroller trials" });

  rows.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (target.matches(".sort")) return onSort?.(target.value);
    const trial = /** @type {Trial} */ (shown.trials.find(({ id }) => id === target.value));
    fillDetails(trial);
    details.open(`Trial ${trial.id}`);
  });

  /** @param {Trial} trial */
  function fillDetails(trial) {
    opened = { spec: shown.spec, trial };
    fill(body, ...trialDetails(shown.spec, trial));
    actions?.show(trial);
  }

  return {
    element: html("div", {}, rows, details.element),
    /**
     * Whether the user is selecting, pointing at or reading a row, which new rows would disturb.
     */
    isInUse() {
      const selection = getSelection();
      const selected = selection?.type === "Range" && selection.containsNode(rows, true);
      const aimedAt = rows.querySelector("td button:is(:focus-visible, :hover)") !== null;
      return selected || aimedAt || details.element.open;
    },
    /** The trial whose details are open, if there is one. */
    openTrial: () => (details.element.open ? opened.trial : undefined),
    /** @param {Trial} trial Ignored unless its details are the open ones. */
    showInDetails(trial) {
      if (trial.id === opened.trial.id) fillDetails(trial);
    },
    /**
     * @param {Overview} overview
     * @param {Trial[]} trials
     * @param {object} [options]
     * @param {Order} [options.order] Unset: the table cannot be sorted.
     * @param {Estimate[]} [options.estimates] Each trial stands for the point that has this one.
     */
    show(overview, trials, { order, estimates } = {}) {
      shown = { spec: overview.session.spec, trials };
      if (trials.length === 0) return fill(rows, html("p", { class: "empty" }, "No trials."));
      const columns = estimates
        ? pointColumns(overview, trials, estimates)
        : trialColumns(overview, trials);
      const cells = (/** @type {Trial} */ trial) =>
        columns.map(({ heading, key, style, cell }) =>
          html("td", { class: style, "data-key": key ?? heading }, cell(trial)),
        );
      const lines = trials.map((trial) => {
        const style = isRetracted(trial) ? "retracted" : undefined;
        return html("tr", { class: style, "data-key": trial.id }, ...cells(trial));
      });
      const table = html(
        "table",
        { "aria-label": name },
        html("thead", {}, html("tr", {}, ...columns.map((each) => headingCell(each, order)))),
        html("tbody", {}, ...lines),
      );
      fill(rows, table);
    },
  };
}
