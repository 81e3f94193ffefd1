// Draws Chart.js charts in the page's theme, and provides their numeric axes.

import { fill, html } from "./dom.js";
import { formatNumber } from "./format.js";

/** @typedef {import("chart.js").ChartConfiguration<any, any, any>} Configuration */

/** @type {typeof import("chart.js").Chart} */
const Chart = Reflect.get(globalThis, "Chart");
const darkScheme = matchMedia("(prefers-color-scheme: dark)");
/** The number of --series-N colors in style.css. */
const SERIES_COLORS = 8;
// Chart.js loops forever on an axis that comes near the smallest or the largest double.
const [SMALLEST, LARGEST] = [1e-300, 1e300];

/**
 * Clamps a number to the range that an axis can hold.
 * @param {number} number
 * @param {boolean} log
 */
export const plottable = (number, log) =>
  Math.min(Math.max(number, log ? SMALLEST : -LARGEST), LARGEST);

/** @param {string} name */
const cssVariable = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * Looks up a color of style.css, such as "accent", in a form that a canvas takes.
 * @param {string} name
 */
export function color(name, opacity = 1) {
  return cssVariable(name) + Math.round(255 * opacity).toString(16).padStart(2, "0");
}

/** @param {number} index */
export const seriesColor = (index, opacity = 1) =>
  color(`series-${index % SERIES_COLORS}`, opacity);

function applyTheme() {
  Chart.defaults.set({
    animation: false,
    maintainAspectRatio: false,
    color: color("muted"),
    font: { family: cssVariable("sans"), size: 11.5 },
    elements: { line: { borderWidth: 2 } },
    plugins: {
      legend: { display: false, position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } },
      tooltip: {
        backgroundColor: color("text"),
        titleColor: color("surface"),
        bodyColor: color("surface"),
        displayColors: false,
        padding: 8,
      },
    },
  });
}

applyTheme();
darkScheme.addEventListener("change", applyTheme);

/**
 * @param {number} value
 * @param {(lead: number) => number} round Such as Math.floor.
 */
export function roundToOneDigit(value, round) {
  const [lead, power] = value.toExponential().split("e");
  return Number(`${round(Number(lead))}e${power}`);
}

/**
 * Ends a logarithmic axis at numbers of one digit, where Chart.js would go on to a power of ten.
 * @param {import("chart.js").Scale} scale
 */
function roundLogarithmicLimits(scale) {
  scale.min = roundToOneDigit(plottable(scale.min, true), Math.floor);
  scale.max = roundToOneDigit(plottable(scale.max, true), Math.ceil);
}

/**
 * Gives a logarithmic axis a few round ticks, where Chart.js would put nine in each decade.
 * @param {import("chart.js").Scale} scale
 */
function placeLogarithmicTicks(scale) {
  const [low, high] = [Math.log10(scale.min), Math.log10(scale.max)];
  const decades = high - low;
  if (!(decades > 0)) return;
  const stride = Math.ceil(decades / 6);
  const leads = decades < 0.8 ? [1, 2, 3, 4, 5, 6, 7, 8, 9] : decades < 2.2 ? [1, 2, 5] : [1];
  const values = [];
  for (let power = stride * Math.floor(low / stride); power <= high; power += stride) {
    values.push(...leads.map((lead) => Number(`${lead}e${power}`)));
  }
  scale.ticks = values
    .filter((value) => value >= scale.min && value <= scale.max)
    .map((value) => ({ value }));
}

const LINEAR = {
  type: "linear",
  /** @param {import("chart.js").Scale} scale */
  afterDataLimits(scale) {
    scale.min = plottable(scale.min, false);
    scale.max = plottable(scale.max, false);
  },
};
const LOGARITHMIC = {
  type: "logarithmic",
  bounds: "data",
  afterDataLimits: roundLogarithmicLimits,
  afterBuildTicks: placeLogarithmicTicks,
};

/**
 * The options of a numeric axis. Call it inside the function given to `draw`.
 * @param {string} title Empty for none.
 * @param {{log?: boolean, ticks?: object} & Record<string, unknown>} [options] As in Chart.js.
 * @returns {any}
 */
export function axis(title, { log = false, ticks = {}, ...others } = {}) {
  return {
    ...(log ? LOGARITHMIC : LINEAR),
    title: { display: title !== "", text: title, color: color("muted") },
    grid: { color: color("grid"), borderColor: color("border"), tickColor: color("border") },
    ticks: {
      color: color("muted"),
      maxRotation: 0,
      maxTicksLimit: 8,
      autoSkipPadding: 12,
      callback: (/** @type {number} */ value) => formatNumber(value, 12),
      ...ticks,
    },
    ...others,
  };
}

/**
 * Makes a chart that is redrawn when the color scheme changes. The CSS variable --plot-height sets
 * its height.
 * @param {string} name What a screen reader calls it.
 */
export function plot(name) {
  const canvas = html("canvas", { role: "img", "aria-label": name });
  const placeholder = html("p", { class: "empty", hidden: true });
  /** @type {import("chart.js").Chart | undefined} */
  let chart;
  /** @type {(() => Configuration) | undefined} */
  let configure;

  function render() {
    if (!configure) return;
    const configuration = configure();
    if (!chart) {
      chart = new Chart(canvas, configuration);
      return;
    }
    // Chart.js remembers by a dataset's identity whether the reader has hidden it.
    const old = new Map(chart.data.datasets.map((dataset) => [dataset.label, dataset]));
    chart.data.labels = configuration.data.labels;
    chart.data.datasets = configuration.data.datasets.map((dataset) => {
      const same = dataset.label === undefined ? undefined : old.get(dataset.label);
      old.delete(dataset.label);
      return Object.assign(same ?? {}, dataset);
    });
    chart.options = configuration.options ?? {};
    chart.update();
  }

  function dispose() {
    darkScheme.removeEventListener("change", render);
    chart?.destroy();
    chart = configure = undefined;
  }

  return {
    element: html("div", { class: "plot" }, canvas, placeholder),
    /**
     * @param {() => Configuration} configuration Called again when the color scheme changes.
     * @param {string} [description] What the chart shows, for a screen reader.
     */
    draw(configuration, description = "") {
      configure = configuration;
      canvas.hidden = false;
      placeholder.hidden = true;
      fill(canvas, description);
      canvas.setAttribute("aria-description", description);
      darkScheme.addEventListener("change", render);
      render();
    },
    /** Paints the chart again as it is laid out, for a plugin that has something else to show. */
    repaint: () => chart?.render(),
    /** @param {string} reason Shown in the chart's place. */
    clear(reason) {
      dispose();
      canvas.hidden = true;
      placeholder.hidden = false;
      fill(placeholder, reason);
    },
    dispose,
  };
}
