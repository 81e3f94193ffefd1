// The distribution that a session samples, and the model that it has learned.

import { correlationPanel } from "./distribution_correlations.js";
import {
  axisLengthPanel,
  deviationHistoryPanel,
  probabilityHistoryPanel,
  stepSizePanel,
} from "./distribution_history.js";
import { deviationPanel, optionPanel, probabilityPanel } from "./distribution_variables.js";
import { fill, html, section } from "./dom.js";
import { counted, formatCount } from "./format.js";
import { boundPanel, termPanel } from "./interaction_bound.js";
import { graphPanel } from "./interaction_graph.js";

/** @param {import("./distribution_messages.js").Distribution} distribution */
const summaryOf = ({ algorithm, population, updates, restarts }) =>
  `Sampling now: ${algorithm}, with a population of ${formatCount(population)}, ` +
  `after ${counted(updates, "update")} and ${counted(restarts, "restart")}.`;

/**
 * A portfolio runs several searches, so its panels need a word more.
 * @type {Record<string, string>}
 */
const REMARKS = {
  "real-portfolio": " Its Gaussian rests during any local searches.",
  "boolean-portfolio": " Its probabilities are shares of the 32 best points so far.",
};
const NOTHING_DRAWN = " It has no Gaussian and no probabilities to draw.";

/**
 * It makes no request.
 * @returns {import("./session_view.js").Part}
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
      panels.forEach((panel) => panel.update(snapshot));
      grid.hidden = shapes.every(({ element }) => element.hidden);
      const { distribution } = snapshot;
      const remark = grid.hidden ? NOTHING_DRAWN : REMARKS[distribution.algorithm];
      fill(summary, summaryOf(distribution), remark);
    },
    dispose: () => panels.forEach((panel) => panel.dispose()),
  };
}
