// The panels that plot how the distribution has changed, against the number of results.

import { axis, color, seriesColor } from "../common/charts.js";
import { counted, formatCount, formatNumber } from "../common/format.js";
import { shortName } from "../common/names.js";
import { trialAxis } from "../trials/sample_plots.js";
import { byName, chartPanel, firstOf } from "./distribution_panel.js";

/** @import { Moment } from "../server/messages.js" */
/** @import { Figure } from "./distribution_panel.js" */

/**
 * @typedef {object} Series One line of a chart.
 * @property {string} name
 * @property {(moment: Moment) => number | undefined} of
 * @property {() => string} [tint]
 */

const MAX_IN_LEGEND = 8;
const RESTART = "restart";

/**
 * The moments at which the search had restarted since the previous moment.
 * @param {Moment[]} moments
 */
const restartsIn = (moments) =>
  moments.filter((moment, i) => i > 0 && moment.restarts > moments[i - 1].restarts);

/** @param {Moment[]} moments */
const restartLines = (moments) => ({
  label: RESTART,
  data: restartsIn(moments).flatMap(({ results }) =>
    [0, 1, null].map((y) => ({ x: Number(results), y })),
  ),
  yAxisID: "restarts",
  borderColor: color("muted", 0.6),
  borderDash: [3, 3],
  borderWidth: 1,
  pointRadius: 0,
});

/**
 * @param {Moment[]} moments
 * @param {Series} series
 * @param {number} index
 */
function line(moments, { name, of, tint }, index, thin = false) {
  const data = moments.map((moment) => ({ x: Number(moment.results), y: of(moment) ?? null }));
  const shade = tint?.() ?? seriesColor(index, thin ? 0.75 : 1);
  return {
    label: name,
    data,
    borderColor: shade,
    backgroundColor: shade,
    borderWidth: thin ? 1.25 : 2,
    // A point with no neighbour has no line to show it.
    pointRadius: data.map((_, i) => ((data[i - 1]?.y ?? data[i + 1]?.y ?? null) === null ? 2 : 0)),
  };
}

/**
 * The figure with a line for each series, or nothing if no series has a value.
 * @param {Moment[]} moments
 * @param {Series[]} series
 * @param {string} reading A sentence on how to read the chart.
 * @param {{scale?: Parameters<typeof axis>[1], legend?: boolean}} [options]
 * @returns {Figure | undefined}
 */
function history(moments, series, reading, options = {}) {
  const { scale = { log: true }, legend = series.length <= MAX_IN_LEGEND } = options;
  const last = moments.findLast((moment) => series.some(({ of }) => of(moment) !== undefined));
  if (!last) return undefined;
  const restarts = restartsIn(moments).length;
  const values = series.map(({ name, of }) => `${name} ${formatNumber(of(last), 3)}`);
  return {
    reading: reading + (restarts > 0 ? " Dashed lines follow restarts." : ""),
    description:
      `After ${counted(last.results, "result")} and ${counted(last.restarts, "restart")}: ` +
      `${values.join(", ")}.`,
    configuration: () => ({
      type: "line",
      data: {
        datasets: [
          ...series.map((one, i) => line(moments, one, i, series.length > MAX_IN_LEGEND)),
          restartLines(moments),
        ],
      },
      options: {
        interaction: { mode: "nearest", intersect: false },
        scales: {
          x: { ...trialAxis("Results"), suggestedMax: Number(moments.at(-1)?.results) },
          y: axis("", scale),
          restarts: { display: false, axis: "y", min: 0, max: 1 },
        },
        plugins: {
          legend: {
            display: legend,
            labels: {
              filter: (/** @type {{text: string, datasetIndex: number}} */ item) => {
                item.text = shortName(item.text, 24);
                return item.datasetIndex < series.length;
              },
            },
          },
          tooltip: {
            filter: (/** @type {unknown} */ _, /** @type {number} */ index) => index < 4,
            callbacks: {
              title: (/** @type {any[]} */ [item]) => `${formatCount(item.parsed.x)} results`,
              label: (/** @type {any} */ { dataset, datasetIndex, parsed }) =>
                datasetIndex < series.length
                  ? `${dataset.label}: ${formatNumber(parsed.y, 4)}`
                  : RESTART,
            },
          },
        },
      },
    }),
  };
}

/**
 * The number if a logarithmic axis can show it, and otherwise undefined.
 * @param {number | undefined} number
 */
const positive = (number) => (Number.isFinite(number) && Number(number) > 0 ? number : undefined);

/**
 * @param {Moment[]} moments
 * @param {"standardDeviations" | "probabilities"} field
 */
const namesIn = (moments, field) =>
  [...new Set(moments.flatMap((moment) => Object.keys(moment[field])))].sort(byName);

export const stepSizePanel = () =>
  chartPanel("Step size", ({ overview: { moments } }) =>
    history(
      moments,
      [{ name: "step size", of: (moment) => positive(moment.stepSize) }],
      "A factor on all axes: it grows while steps agree, and shrinks while they cancel.",
      { legend: false },
    ),
  );

export const axisLengthPanel = () =>
  chartPanel("Axis lengths", ({ overview: { moments } }) => {
    const count = Math.max(0, ...moments.map((moment) => moment.axisLengths.length));
    if (count < 2) return undefined;
    /** @type {Series[]} */
    const series = Array.from({ length: count }, (_, i) => ({
      name: i === 0 ? "longest" : i === count - 1 ? "shortest" : `axis ${i + 1}`,
      of: (moment) => positive(moment.axisLengths[i]),
      tint: () => seriesColor(0, i === 0 || i === count - 1 ? 1 : 0.45),
    }));
    const reading =
      "Up to 12 principal axes, from the longest to the shortest: " +
      "they fan out as the search learns a narrow valley.";
    return history(moments, series, reading, { legend: false });
  });

export const deviationHistoryPanel = () =>
  chartPanel("Standard deviations", ({ overview: { moments }, distribution }) => {
    const names = namesIn(moments, "standardDeviations");
    return history(
      moments,
      names.map((name) => ({ name, of: (moment) => positive(moment.standardDeviations[name]) })),
      "Each variable's spread, which began at 1: the lower, the less the search varies it." +
        firstOf(names.length, distribution.gaussian?.variables.length ?? 0),
    );
  });

export const probabilityHistoryPanel = () =>
  chartPanel("Probabilities", ({ overview: { moments }, distribution: { marginals } }) => {
    const names = namesIn(moments, "probabilities");
    const manyValued = marginals.some(({ probabilities }) => probabilities.length > 2);
    const second = "greater value or second option";
    const which = manyValued ? `likeliest value or, if it has two, its ${second}` : second;
    const meaning = `Of each variable's ${which}: near 0 or 1, the search favours one value.`;
    return history(
      moments,
      names.map((name) => ({ name, of: (moment) => moment.probabilities[name] })),
      meaning + firstOf(names.length, marginals.length),
      { scale: { min: 0, max: 1 } },
    );
  });
