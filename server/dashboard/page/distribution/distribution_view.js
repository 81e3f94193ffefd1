// The sections of a session's page on the distribution that it samples and the model it has
// learned.

import { fill, html, section } from "../common/dom.js";
import { counted, formatCount, shorten } from "../common/format.js";
import { hasSeveralObjectives, resultsOf } from "../common/goal.js";
import { inactiveParameters, withoutParameters } from "./active_variables.js";
import { correlationPanel } from "./distribution_correlations.js";
import {
  axisLengthPanel,
  deviationHistoryPanel,
  probabilityHistoryPanel,
  stepSizePanel,
} from "./distribution_history.js";
import { deviationPanel, optionPanel, probabilityPanel } from "./distribution_variables.js";
import { boundPanel } from "./interaction_bound.js";
import { graphPanel } from "./interaction_graph.js";
import { termPanel } from "./interaction_terms.js";

/** @import { Snapshot } from "../sessions/session_view.js" */

/** @param {Snapshot} snapshot */
function summaryOf({ overview, distribution: { algorithm, population, updates, restarts } }) {
  const active = overview.session.progress.state === "SESSION_STATE_ACTIVE";
  return (
    `${active ? "Sampling now" : "The search"}: ${algorithm}, ` +
    `with a population of ${formatCount(population)}, ` +
    `after ${counted(updates, "update")} and ${counted(restarts, "restart")}.`
  );
}

/**
 * Further explanation for the portfolios, which run several searches. The keys are algorithms.
 * @type {Record<string, string>}
 */
const REMARKS = {
  "real-portfolio":
    " While its models choose the trials, the center is the best result, and the Gaussian is the" +
    " shape of the good results, from which a natural-gradient search would start.",
  "boolean-portfolio": " Its probabilities are shares of the best points so far, up to 32.",
};

const PART_OF_FRONT =
  " The plots are about the search for only one part of the front, and jump when it turns to" +
  " another.";

/** @param {Snapshot} snapshot */
const remarkOf = ({ overview, distribution }) =>
  hasSeveralObjectives(overview.session.spec) ? PART_OF_FRONT : REMARKS[distribution.algorithm];

/**
 * A sentence that says why no panel is shown.
 * @param {Snapshot} snapshot
 */
function absenceOf({ overview, distribution: { gaussian, marginals } }) {
  const isDrawnLater = resultsOf(overview.session.progress) === 0 || gaussian || marginals.length;
  return isDrawnLater
    ? " There is nothing to draw until results have come."
    : " It has no Gaussian and no probabilities to draw.";
}

/** @param {string[]} names */
const inactiveNote = (names) =>
  names.length > 0 &&
  ` Left out, since they are inactive where the search is now: ${shorten(names.join(", "), 200)}.`;

/**
 * Makes the view. It draws only from snapshots, so a saved report can use it too.
 * @returns {import("../sessions/session_view.js").Part}
 */
export function distributionView() {
  const summary = html("p", { class: "muted" });
  const shapes = [
    stepSizePanel(),
    axisLengthPanel(),
    deviationHistoryPanel(),
    deviationPanel(),
    correlationPanel(),
    probabilityHistoryPanel(),
    probabilityPanel(),
    optionPanel(),
  ];
  const [graph, bound, terms] = [graphPanel(), boundPanel(), termPanel()];
  const panels = [...shapes, graph, bound, terms];
  const grid = html("div", { class: "grid shapes" }, ...shapes.map(({ element }) => element));
  const aside = html("div", { class: "stack" }, bound.element, terms.element);
  const learned = section("Learned model", html("div", { class: "learned" }, graph.element, aside));
  learned.hidden = true;
  return {
    element: html("div", { class: "stack" }, section("Distribution", summary, grid), learned),
    update(snapshot) {
      learned.hidden = !snapshot.distribution.model;
      grid.hidden = false;
      const inactive = inactiveParameters(snapshot);
      const active = withoutParameters(snapshot, inactive);
      panels.forEach((panel) => panel.update(active));
      grid.hidden = shapes.every(({ element }) => element.hidden);
      const remark = grid.hidden ? absenceOf(active) : remarkOf(snapshot);
      fill(summary, summaryOf(snapshot), remark, inactiveNote(inactive));
    },
    dispose: () => panels.forEach((panel) => panel.dispose()),
  };
}
