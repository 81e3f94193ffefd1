// The plots of a comparison: both sessions on one axis where that is fair, and else one plot each.

import { axis, plot, plottable, seriesColor } from "../common/charts.js";
import { fill, html } from "../common/dom.js";
import { counted, formatNumber, formatSeconds, secondsOf } from "../common/format.js";
import { resultsOf } from "../common/goal.js";
import { shortName } from "../common/names.js";
import { timeAxis } from "../common/time_axis.js";
import { valueAxisControl } from "../common/value_axis.js";
import { scatter, trialAxis } from "../trials/sample_plots.js";

/** @import { Side, Verdict } from "./comparability.js" */
/** @typedef {Side & {index: number}} Entry The index gives the session its color and its line. */
/** @typedef {{results: number, seconds: number, value: number}} Step */

/**
 * @typedef {object} Figure
 * @property {string} title
 * @property {Entry[]} entries
 * @property {"results" | "seconds" | "front"} across
 */

/** @param {Entry} entry */
const idOf = ({ overview }) => overview.session.id;

/**
 * The changes of the best value or of the hypervolume, and then where it stands now. The server
 * keeps no times for a hypervolume.
 * @param {Side} side
 * @returns {Step[]}
 */
function stepsOf({ overview: { improvements, session }, front }) {
  const { progress } = session;
  const latest = front ? front.hypervolume : progress.bestValue;
  if (latest === undefined) return [];
  const past = front
    ? front.growth.map((each) => ({ ...each, value: each.hypervolume, elapsed: undefined }))
    : improvements;
  const results = Math.max(resultsOf(progress), Number(past.at(-1)?.results ?? 0));
  return [...past, { results, elapsed: progress.elapsed, value: latest }].map((each) => ({
    results: Number(each.results),
    seconds: secondsOf(each.elapsed),
    value: Number(each.value),
  }));
}

/**
 * The second session is also dashed and has square dots, so that color is not the only cue.
 * @param {Entry} entry
 */
const styleOf = (entry) => ({
  label: idOf(entry),
  clip: false,
  borderColor: seriesColor(entry.index),
  backgroundColor: seriesColor(entry.index),
  borderDash: entry.index > 0 ? [6, 3] : [],
  pointStyle: entry.index > 0 ? "rect" : "circle",
  order: -entry.index,
});

/**
 * @param {Entry} entry
 * @param {"results" | "seconds"} across
 * @param {(value: number) => number} place
 */
function curve(entry, across, place) {
  const data = stepsOf(entry).map((step) => {
    const { results, seconds, value } = step;
    const when = across === "results" ? counted(results, "result") : formatSeconds(seconds);
    const note = [shortName(idOf(entry), 40), `${formatNumber(value)} after ${when}`];
    return { x: step[across], y: place(value), note };
  });
  const pointRadius = data.map((_, i) => (i === data.length - 1 ? 3.5 : 0));
  return { ...styleOf(entry), data, pointRadius, showLine: true, stepped: "before" };
}

/**
 * Both fronts, over the objectives in the first session's order.
 * @param {Entry[]} entries
 */
function frontsChart(entries) {
  const { objectives } = entries[0].overview.session.spec;
  const series = entries.map((entry) => {
    const own = entry.overview.session.spec.objectives.map(({ metric }) => metric);
    const data = (entry.front?.members ?? []).map(({ trial, values }) => {
      const pair = objectives.map(({ metric }) => values[own.indexOf(metric)]);
      const [x, y] = pair.map((value) => plottable(value, false));
      const readings = objectives.map(
        ({ metric }, i) => `${shortName(metric, 24)} = ${formatNumber(pair[i])}`,
      );
      return { x, y, note: [`${shortName(idOf(entry), 40)}, trial ${trial.id}`, ...readings] };
    });
    return { ...styleOf(entry), data, pointRadius: 3.5, borderWidth: 0 };
  });
  const [x, y] = objectives.map(({ metric, direction }) => {
    const better = direction === "DIRECTION_MAXIMIZE" ? "higher" : "lower";
    return axis(`${shortName(metric, 20)} (${better} is better)`);
  });
  return scatter(series, x, y);
}

/**
 * @param {Side[]} sides
 * @param {Verdict} verdict
 * @returns {Figure[]}
 */
function figuresOf(sides, { sameObjectives, sameScale }) {
  const entries = sides.map((side, index) => ({ ...side, index }));
  const measureOf = (/** @type {Side} */ { front }) => (front ? "Hypervolume" : "Best value");
  /** @type {Figure[]} */
  const figures = sameScale
    ? [{ title: `${measureOf(sides[0])} against evaluations`, entries, across: "results" }]
    : entries.map((entry) => ({
        title: `${measureOf(entry)} of ${shortName(idOf(entry), 40)}`,
        entries: [entry],
        across: "results",
      }));
  const objectives = sameObjectives ? sides[0].overview.session.spec.objectives.length : 0;
  if (objectives === 1) {
    figures.push({ title: "Best value against time", entries, across: "seconds" });
  }
  if (objectives === 2) figures.push({ title: "Both fronts", entries, across: "front" });
  return figures;
}

/** @param {string} title */
function figureCard(title) {
  /** @type {Figure} */
  let figure;
  const chart = plot(title);
  const scale = valueAxisControl(draw);
  const top = html("div", { class: "row spread" }, html("h3", {}, title), scale.element);
  const legend = html("div", { class: "row hint" });

  /** The axis of the hypervolume, or that of the best values. */
  function valueAxis() {
    const [{ overview, front }] = figure.entries;
    if (front) {
      const place = (/** @type {number} */ value) => plottable(value, false);
      return { place, options: () => axis("") };
    }
    const improvements = figure.entries.flatMap(stepsOf);
    return scale.fit({ session: overview.session, sample: { values: [] }, improvements });
  }

  function draw() {
    const { entries, across } = figure;
    const ends = entries.map((entry) => stepsOf(entry).at(-1));
    const keys = entries.map((entry, i) => {
      const text = shortName(idOf(entry), 40) + (ends[i] ? "" : ": no feasible trial");
      return html("span", { class: `keyed tint-${entry.index}` }, text);
    });
    fill(legend, ...keys);
    scale.element.hidden = true;
    if (!ends.some(Boolean)) return chart.clear("No trial is feasible yet.");
    if (across === "front") {
      const sizes = entries.map((entry) => `${idOf(entry)}: ${entry.front?.size} members.`);
      return chart.draw(() => frontsChart(entries), sizes.join(" "));
    }
    const { place, options } = valueAxis();
    const longest = Math.max(...ends.map((end) => end?.seconds ?? 0));
    const xAxis = () =>
      across === "results"
        ? trialAxis("Evaluations")
        : timeAxis("Time with trials running", longest);
    const readings = entries.map((entry, i) => `${idOf(entry)}: ${formatNumber(ends[i]?.value)}.`);
    const curves = () => entries.map((entry) => curve(entry, across, place));
    chart.draw(() => scatter(curves(), xAxis(), options()), readings.join(" "));
  }

  return {
    element: html("div", { class: "card" }, top, chart.element, legend),
    /** @param {Figure} current */
    show(current) {
      figure = current;
      draw();
    },
    dispose: chart.dispose,
  };
}

export function comparisonPlots() {
  const element = html("div", { class: "grid compared-plots" });
  /** @type {ReturnType<typeof figureCard>[]} */
  let cards = [];
  let titles = "";
  const dispose = () => cards.forEach((card) => card.dispose());
  return {
    element,
    /** @type {(sides: Side[], verdict: Verdict) => void} */
    show(sides, verdict) {
      const figures = figuresOf(sides, verdict);
      const wanted = JSON.stringify(figures.map(({ title }) => title));
      if (wanted !== titles) {
        dispose();
        titles = wanted;
        cards = figures.map(({ title }) => figureCard(title));
        element.replaceChildren(...cards.map((card) => card.element));
      }
      cards.forEach((card, i) => card.show(figures[i]));
    },
    dispose,
  };
}
