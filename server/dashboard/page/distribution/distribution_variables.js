// The panels that show each variable's current standard deviation or probabilities.

import { axis, seriesColor } from "../common/charts.js";
import { fill, html } from "../common/dom.js";
import { formatNumber } from "../common/format.js";
import { levelNames } from "../common/levels.js";
import { shortName } from "../common/names.js";
import { dividedBar, largestOf, segmentKey, segmentsOf } from "../common/shares.js";
import { variableOf } from "../common/values.js";
import { chartPanel, firstOf, panel } from "./distribution_panel.js";

/** @import { Marginal } from "../server/distribution_messages.js" */
/** @import { Spec } from "../server/messages.js" */
/** @import { Figure } from "./distribution_panel.js" */

const MAX_DOTS = 1000;
const MAX_ROWS = 16;
const MAX_NAMED = 3;
// With up to this many variables, the history panel already shows every standard deviation.
const MAX_IN_HISTORY = 12;

/**
 * A figure with one dot for each variable.
 * @param {string[]} names
 * @param {number[]} values
 * @param {string} reading
 * @param {Parameters<typeof axis>[1]} scale
 * @returns {Figure}
 */
function dots(names, values, reading, scale) {
  const data = values.slice(0, MAX_DOTS).map((y, x) => ({ x, y }));
  const rising = data.toSorted((a, b) => a.y - b.y);
  /** @param {{x: number, y: number}} dot */
  const text = ({ x, y }) => `${names[x]}: ${formatNumber(y, 3)}`;
  const callback = (/** @type {number} */ x) => shortName(names[x] ?? "", 12);
  return {
    reading: reading + firstOf(data.length, names.length),
    description: `From ${text(rising[0])} to ${text(rising[rising.length - 1])}.`,
    configuration: () => ({
      type: "scatter",
      data: {
        datasets: [
          {
            label: "Variables",
            data,
            backgroundColor: seriesColor(0),
            borderWidth: 0,
            pointRadius: data.length > 200 ? 1.5 : 3,
            clip: false,
          },
        ],
      },
      options: {
        interaction: { mode: "nearest", intersect: false },
        scales: {
          x: axis("Variable", { min: 0, max: data.length - 1, ticks: { callback, precision: 0 } }),
          y: axis("", scale),
        },
        plugins: { tooltip: { callbacks: { label: (/** @type {any} */ item) => text(item.raw) } } },
      },
    }),
  };
}

export const deviationPanel = () =>
  chartPanel("Standard deviations now", ({ distribution: { gaussian } }) => {
    if (!gaussian || gaussian.variables.length <= MAX_IN_HISTORY) return undefined;
    const reading = "The lower a dot, the less the search varies that variable.";
    const deviations = gaussian.standardDeviations.map(Number);
    return dots(gaussian.variables, deviations, reading, { log: true });
  });

/**
 * Splits the marginals into those drawn as dots and those drawn as rows. Two-valued variables get
 * dots if they are too many for rows.
 * @param {Marginal[]} marginals
 */
function dotsAndRows(marginals) {
  const pairs = marginals.filter(({ probabilities }) => probabilities.length === 2);
  if (marginals.length <= MAX_ROWS || pairs.length <= MAX_ROWS / 2) return [[], marginals];
  return [pairs, marginals.filter(({ probabilities }) => probabilities.length !== 2)];
}

export const probabilityPanel = () =>
  chartPanel("Probabilities now", ({ distribution }) => {
    const [marginals] = dotsAndRows(distribution.marginals);
    if (marginals.length === 0) return undefined;
    return dots(
      marginals.map(({ variable }) => variable),
      marginals.map(({ probabilities }) => probabilities[1]),
      "Of each variable's greater value or second option: a dot near 0.5 is still open.",
      { min: 0, max: 1 },
    );
  });

/**
 * A row with a bar that is divided by the probabilities of the variable's values.
 * @param {Marginal} marginal
 * @param {Spec} spec
 */
function marginalRow({ variable, probabilities }, spec) {
  const nameOf = levelNames(variableOf(spec, variable).parameter);
  const segments = segmentsOf(
    probabilities,
    (probability, level) => `${shortName(nameOf(level), 40)}: ${Math.round(100 * probability)}%`,
  );
  return html(
    "li",
    {},
    html("b", {}, variable),
    html("span", { class: "row" }, ...largestOf(segments, MAX_NAMED).map(segmentKey)),
    dividedBar(segments),
  );
}

export function optionPanel() {
  const list = html("ul", { class: "marginals" });
  return panel("Likeliest values now", [list], ({ overview, distribution }, reveal) => {
    const [, marginals] = dotsAndRows(distribution.marginals);
    if (marginals.length === 0) return;
    const shown = marginals.slice(0, MAX_ROWS);
    reveal(
      "Each bar is split by the probabilities of a variable's values." +
        firstOf(shown.length, marginals.length),
    );
    fill(list, ...shown.map((marginal) => marginalRow(marginal, overview.session.spec)));
  });
}
