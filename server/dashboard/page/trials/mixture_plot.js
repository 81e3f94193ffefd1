// Plots a mixture's course: a column for each trial, in which its shares are stacked.

import { axis, color, seriesColor } from "../common/charts.js";
import { counted, formatCount } from "../common/format.js";
import { shortName } from "../common/names.js";
import { formatPercent, isPale } from "../common/shares.js";
import { variableOf } from "../common/values.js";
import { sampleNote, trialPlaces } from "./sample_plots.js";

/** @import { Overview, Parameter } from "../server/messages.js" */
/** @typedef {{label: string, shares: number[], tint: () => string}} Layer */

/** The options of an axis of shares. */
export const PERCENT_TICKS = { callback: (/** @type {number} */ at) => formatPercent(at, 10) };

/**
 * A layer for each share that the sample has. The sample has only a page of the variables, so one
 * more layer stands for the shares on other pages.
 * @param {Overview} overview
 * @param {Parameter} parameter
 * @returns {Layer[]}
 */
function layersOf({ sample, session }, parameter) {
  const layers = sample.variables.flatMap(({ name, values }) => {
    const variable = variableOf(session.spec, name);
    if (variable.parameter !== parameter) return [];
    const tint = () => seriesColor(variable.column, isPale(variable.column) ? 0.5 : 1);
    return [{ label: shortName(name, 24), shares: values.map(Number), tint }];
  });
  if (layers.length === parameter.mixture?.size) return layers;
  const others = sample.ids.map((_, i) =>
    Math.max(0, layers.reduce((rest, { shares }) => rest - shares[i], 1)),
  );
  return [...layers, { label: "other shares", shares: others, tint: () => color("border") }];
}

/**
 * @param {Overview} overview
 * @param {Parameter} parameter
 * @returns {import("./sample_plots.js").Panel}
 */
function coursePanel(overview, parameter) {
  const { ids, states } = overview.sample;
  const layers = layersOf(overview, parameter);
  const placeOf = trialPlaces(overview);
  const isDrawn = states.map(
    (state, i) => /_(COMPLETED|FAILED)$/.test(state) && !Number.isNaN(layers[0].shares[i]),
  );
  const count = isDrawn.filter(Boolean).length;
  // A trial that is not drawn keeps an empty place, or its neighbours would widen to cover it.
  const datasets = () =>
    layers.map(({ label, shares, tint }) => ({
      label,
      data: ids.map((id, i) => ({ x: placeOf(id), y: isDrawn[i] ? shares[i] : null })),
      backgroundColor: tint(),
      barPercentage: 1,
      categoryPercentage: 1,
    }));
  const callbacks = {
    title: (/** @type {{dataIndex: number}[]} */ [item]) =>
      item ? sampleNote(overview.sample, item.dataIndex) : "",
    label: (/** @type {any} */ { dataset, raw }) => `${dataset.label}: ${formatPercent(raw.y, 4)}`,
  };
  const filter = (/** @type {{dataIndex: number}} */ { dataIndex }) => isDrawn[dataIndex];
  const configure = () => ({
    type: "bar",
    data: { datasets: datasets() },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: axis("Evaluations", {
          min: 0,
          max: placeOf(ids[ids.length - 1]) + 1,
          offset: false,
          stacked: true,
          grid: { display: false, offset: false },
          ticks: { precision: 0, includeBounds: false, callback: formatCount },
        }),
        y: axis("", { min: 0, max: 1, stacked: true, ticks: PERCENT_TICKS }),
      },
      plugins: { legend: { display: true }, tooltip: { callbacks, filter } },
    },
  });
  return {
    name: `${parameter.name} over the trials`,
    description: `The shares of ${counted(count, "trial")}, stacked.`,
    absence: count === 0 ? "No trial that is plotted has this mixture." : undefined,
    configure,
  };
}

/**
 * A panel for each mixture that has a share among the sample's variables.
 * @param {Overview} overview
 */
export function mixturePanels(overview) {
  const { sample, session } = overview;
  const parameters = sample.variables.map(({ name }) => variableOf(session.spec, name).parameter);
  return [...new Set(parameters)]
    .filter(({ mixture }) => mixture)
    .map((parameter) => coursePanel(overview, parameter));
}
