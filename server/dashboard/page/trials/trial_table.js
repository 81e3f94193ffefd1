// A table of trials. A click on a trial's number opens its details.

import { fill, html } from "../common/dom.js";
import { derivedMark } from "../common/formulas.js";
import { learnNames, shortName } from "../common/names.js";
import { sortHeading } from "../common/sorting.js";
import { sessionNames } from "../sessions/session_names.js";
import { pointColumns, trialColumns } from "./trial_columns.js";
import { isRetracted } from "./trial_details.js";

/** @import { Order } from "../common/sorting.js" */
/** @import { Estimate, Overview, Trial } from "../server/messages.js" */
/** @import { Column } from "./trial_columns.js" */

/**
 * @param {Column} column
 * @param {Order | undefined} order
 */
function headingCell({ heading, key, style, formula = "" }, order) {
  const text = shortName(heading, 32);
  const title = text === heading ? undefined : heading;
  const attributes = { class: style, "data-key": key ?? heading, title };
  return sortHeading(text, key, order, attributes, derivedMark(formula));
}

/**
 * @param {string} name
 * @param {import("./trial_dialog.js").TrialDialog} details
 * @param {(key: string) => void} [onSort]
 */
export function trialTable(name, details, onSort) {
  /** @type {Trial[]} */
  let shown = [];
  const rows = html("div", { class: "card flush scroller trials" });

  rows.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (target.matches(".sort")) return onSort?.(target.value);
    details.open(/** @type {Trial} */ (shown.find(({ id }) => id === target.value)));
  });

  return {
    element: html("div", {}, rows),
    /**
     * Whether the user is selecting, pointing at or reading a row, which new rows would disturb.
     */
    isInUse() {
      const selection = getSelection();
      const selected = selection?.type === "Range" && selection.containsNode(rows, true);
      const aimedAt = rows.querySelector("td button:is(:focus-visible, :hover)") !== null;
      return selected || aimedAt || details.element.open;
    },
    /**
     * @param {Overview} overview
     * @param {Trial[]} trials
     * @param {object} [options]
     * @param {Order} [options.order] Unset: the table cannot be sorted.
     * @param {Estimate[]} [options.estimates] Each trial stands for the point that has this one.
     */
    show(overview, trials, { order, estimates } = {}) {
      shown = trials;
      if (trials.length === 0) return fill(rows, html("p", { class: "empty" }, "No trials."));
      learnNames([...sessionNames(overview), ...trials.map(({ worker }) => worker)]);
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
