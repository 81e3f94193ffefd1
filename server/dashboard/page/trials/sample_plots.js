// The pieces that all scatter plots of the overview's sample of trials share.

import { axis, color, plot } from "../common/charts.js";
import { fill, html } from "../common/dom.js";
import { counted, formatCount, formatExact, formatNumber } from "../common/format.js";
import { hasSeveralObjectives, maximizes, objectiveOf, trialsOf } from "../common/goal.js";
import { shortName } from "../common/names.js";

/** @import { Configuration } from "../common/charts.js" */
/** @import { Child } from "../common/dom.js" */
/** @import { Overview, TrialSample } from "../server/messages.js" */
/** @typedef {{x: number, y: number, note: string[], outlier?: boolean}} Dot `note` is a tooltip. */

// The axis of values is this many times as long as the strip of stopped trials beside it.
const LENGTH_PER_STRIP = 6;

/** Each kind of dot: its color in style.css, and its options in Chart.js. */
const MARKS = {
  Best: { tone: "text", order: -1, pointStyle: "rectRot", pointRadius: 5.5 },
  Completed: { tone: "accent", order: 2, pointStyle: "circle", pointRadius: 2.25 },
  Infeasible: { tone: "series-1", order: 3, pointStyle: "rect", pointRadius: 2.75 },
  "Stopped early": { tone: "muted", order: 4, pointStyle: "circle", pointRadius: 2.75 },
  Failed: { tone: "bad", order: 1, pointStyle: "crossRot", pointRadius: 4 },
};

/**
 * @param {keyof typeof MARKS} label
 * @param {Dot[]} dots Those with a NaN are left out.
 */
export function dotSeries(label, dots) {
  const { tone, pointStyle, pointRadius, order } = MARKS[label];
  const data = dots.filter(({ x, y }) => Number.isFinite(x) && Number.isFinite(y));
  /** @type {<T>(triangle: T, usual: T) => T | T[]} */
  const ifOutlier = (triangle, usual) =>
    data.some((dot) => dot.outlier) ? data.map((dot) => (dot.outlier ? triangle : usual)) : usual;
  const isHollow = label === "Stopped early";
  return {
    order,
    label,
    data,
    yAxisID: "y",
    clip: false,
    pointStyle: ifOutlier("triangle", pointStyle),
    pointRadius: ifOutlier(4.5, pointRadius),
    backgroundColor: color(tone, label === "Best" ? 1 : isHollow ? 0 : 0.55),
    borderColor: color(label === "Best" ? "surface" : tone),
    borderWidth: label === "Best" || label === "Failed" || isHollow ? 1.25 : 0,
  };
}

/**
 * The kind of dot for a trial of the sample. Undefined if the trial has no result.
 * @param {TrialSample} sample
 * @param {number} index
 */
function markOf({ states, stoppedEarly, feasible }, index) {
  if (states[index] === "TRIAL_STATE_FAILED") return "Failed";
  if (states[index] !== "TRIAL_STATE_COMPLETED") return undefined;
  return stoppedEarly[index] ? "Stopped early" : feasible[index] ? "Completed" : "Infeasible";
}

/**
 * The series of completed, infeasible, stopped and failed trials.
 * @param {TrialSample} sample
 * @param {(index: number) => Dot} dotOf
 */
export function trialSeries(sample, dotOf) {
  const labels = /** @type {const} */ (["Completed", "Infeasible", "Stopped early", "Failed"]);
  return labels.map((label) =>
    dotSeries(
      label,
      sample.ids.flatMap((_, i) => (markOf(sample, i) === label ? [dotOf(i)] : [])),
    ),
  );
}

/**
 * The first line of a dot's tooltip.
 * @param {TrialSample} sample
 * @param {number} index Of a trial that has a result.
 */
export function sampleNote(sample, index) {
  const value = Number(sample.values[index]);
  const outcome = Number.isNaN(value) ? markOf(sample, index)?.toLowerCase() : formatNumber(value);
  return `Trial ${sample.ids[index]}: ${outcome}`;
}

/**
 * A trial's position on the axis of values. A failure is drawn at the worst end.
 * @param {import("../common/value_axis.js").ValueAxis} valueAxis
 * @param {number} value
 */
export function placeValue(valueAxis, value) {
  if (Number.isNaN(value)) return { y: valueAxis.worst };
  const y = valueAxis.place(value);
  return { y, outlier: y !== value };
}

/**
 * How many trials the sample has, and how many it would have if it were not thinned. Neither count
 * includes queued or retracted trials, since the server leaves such trials out of a sample anyway.
 * @param {Overview} overview
 */
function sampledShare({ sample, session: { progress } }) {
  return {
    count: sample.states.filter((state) => state !== "TRIAL_STATE_QUEUED").length,
    total: trialsOf(progress) - Number(progress.queued) - Number(progress.retracted),
  };
}

/**
 * Returns a function that gives a trial's place among the session's trials, counted from 1. The id
 * will not do: ids continue from those of a deleted session, and jump when a backup is restored.
 * @param {Overview} overview Its sample has every n-th trial, unless that trial is retracted.
 * @returns {(id: string) => number}
 */
export function trialPlaces(overview) {
  const ids = overview.sample.ids.map(Number);
  const steps = ids.slice(1).map((id, i) => id - ids[i]);
  const { count, total } = sampledShare(overview);
  const stride = count < total && steps.length > 0 ? Math.min(...steps) : 1;
  return (id) => {
    const before = ids.findLastIndex((sampled) => sampled <= Number(id));
    if (before < 0) return 1;
    return 1 + before * stride + Math.min(Number(id) - ids[before], stride - 1);
  };
}

export const trialAxis = (title = "") =>
  axis(title, { min: 0, ticks: { precision: 0, callback: formatCount } });

/**
 * A dashed line across a plot.
 * @param {string} label
 * @param {number} y
 * @param {number[]} xs The line spans them.
 */
export function levelSeries(label, y, xs) {
  const note = [`${label}: ${formatExact(y)}`];
  const data = [Math.min(...xs), Math.max(...xs)].map((x) => ({ x, y, note }));
  const style = { borderColor: color("muted"), borderDash: [5, 4], borderWidth: 1.25 };
  return { label, data, showLine: true, pointRadius: 0, order: 0, ...style };
}

/**
 * @param {object[]} datasets
 * @param {object} x
 * @param {object} y
 * @returns {Configuration}
 */
export function scatter(datasets, x, y) {
  const callbacks = { title: () => "", label: (/** @type {{raw: Dot}} */ { raw }) => raw.note };
  const first = (/** @type {unknown} */ _, /** @type {number} */ index) => index === 0;
  return {
    type: "scatter",
    data: { datasets },
    options: {
      scales: { x, y },
      layout: { padding: { top: 6, right: 6 } },
      interaction: { mode: "nearest", intersect: false },
      plugins: { tooltip: { callbacks, filter: first } },
    },
  };
}

/**
 * A scatter plot whose y axis has the trials' values. Trials that were stopped early have none, so
 * they stand in a strip of their own, beyond the worst end of that axis.
 * @param {import("../server/messages.js").Spec} spec
 * @param {{label: string, data: {x: number}[]}[]} datasets
 * @param {object} x
 * @param {object} y
 * @returns {Configuration}
 */
export function valueScatter(spec, datasets, x, y) {
  const stopped = datasets.find(({ label }) => label === "Stopped early");
  if (!stopped?.data.length) return scatter(datasets, x, y);
  const data = stopped.data.map((dot) => ({ ...dot, y: 0 }));
  const configuration = scatter(
    datasets.map((each) => (each === stopped ? { ...stopped, yAxisID: "strip", data } : each)),
    x,
    { ...y, stack: "values", stackWeight: LENGTH_PER_STRIP },
  );
  configuration.options.scales.strip = axis("", {
    axis: "y",
    position: "left",
    stack: "values",
    weight: maximizes(spec) ? -1 : 1,
    // The rings keep their distance from the last label of the values.
    min: maximizes(spec) ? -1 : -4,
    max: maximizes(spec) ? 4 : 1,
    grid: { display: false, drawBorder: false },
    ticks: { callback: () => "stopped" },
    afterBuildTicks: (/** @type {import("chart.js").Scale} */ scale) => {
      scale.ticks = [{ value: 0 }];
    },
  });
  return configuration;
}

/**
 * A legend's remark that the dots are only a sample of the trials, or nothing if they are all.
 * @param {Overview} overview
 */
export function sampleRemark(overview) {
  const { count, total } = sampledShare(overview);
  const share = `${formatCount(count)} of ${counted(total, "trial")}, evenly spaced`;
  return count < total && html("span", {}, share);
}

/**
 * A legend's remark on which of several objectives a plot calls the value.
 * @param {import("../server/messages.js").Spec} spec
 */
export const firstObjectiveRemark = (spec) =>
  hasSeveralObjectives(spec) &&
  html("span", {}, `The value is the first objective, ${shortName(objectiveOf(spec), 32)}.`);

/**
 * The legend of the dots. It also says so if they are only a sample of the trials.
 * @param {Overview} overview
 * @param {("Best" | "Target" | "Limit")[]} [others] What else is drawn.
 * @param {(keyof typeof MARKS)[]} [absent] What is not drawn.
 */
export function sampleLegend(overview, others = [], absent = []) {
  const present = trialSeries(overview.sample, () => ({ x: 0, y: 0, note: [] }))
    .filter(({ data, label }) => data.length > 0 && !absent.includes(label))
    .map(({ label }) => label);
  return [
    ...[...others, ...present].map((label) =>
      html("span", { class: `key ${label.toLowerCase()}` }, label),
    ),
    present.length > 0 && sampleRemark(overview),
  ];
}

/**
 * @typedef {object} Panel One plot of a grid.
 * @property {string} name
 * @property {string} [title] Is shown in place of the name.
 * @property {Child} [mark] Stands after the name.
 * @property {Child[]} [remarks] Each stands on a line under the name.
 * @property {string} [absence] If set, it is shown in place of the plot.
 * @property {string} description For a screen reader.
 * @property {() => Configuration} configure
 */
/** @typedef {{card: HTMLElement, heading: HTMLElement, chart: ReturnType<typeof plot>}} Cell */

/**
 * Makes a grid of small plots, which keeps each chart from one update to the next.
 * @param {string} kind What a screen reader says before each panel's name.
 */
export function plotGrid(kind = "Plot of") {
  const element = html("div", { class: "grid small-plots" });
  /** @type {Map<string, Cell>} */
  const cells = new Map();

  /** @param {Panel[]} panels */
  function draw(panels) {
    for (const [name, { card, chart }] of cells) {
      if (panels.some((panel) => panel.name === name)) continue;
      chart.dispose();
      card.remove();
      cells.delete(name);
    }
    // All cards are in place before any chart measures its own.
    const places = panels.map(({ name }, position) => {
      const old = cells.get(name);
      if (old) return old;
      const [heading, chart] = [html("h3"), plot(`${kind} ${name}`)];
      const cell = { card: html("div", { class: "card" }, heading, chart.element), heading, chart };
      element.insertBefore(cell.card, element.children[position] ?? null);
      cells.set(name, cell);
      return cell;
    });
    panels.forEach(({ name, title, mark, remarks = [], absence, description, configure }, i) => {
      const lines = remarks.map((remark) => remark && html("span", { class: "hint" }, " ", remark));
      fill(places[i].heading, title ?? shortName(name, 48), mark, ...lines);
      places[i].heading.title = name;
      if (absence) places[i].chart.clear(absence);
      else places[i].chart.draw(configure, description);
    });
  }

  return { element, draw, dispose: () => draw([]) };
}
