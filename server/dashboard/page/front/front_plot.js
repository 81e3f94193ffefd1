// The chart of two objectives: the front, the other trials behind it, and the thresholds.

import { axis, color, plottable } from "../common/charts.js";
import { shortName } from "../common/names.js";
import { scatter } from "../trials/sample_plots.js";
import { needsLogarithm } from "./log_scale.js";
import { isLeader, kindNames } from "./trial_rows.js";

/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Selection } from "./selection.js" */
/** @import { Dimension, Row, RowKind } from "./trial_rows.js" */

// A click reaches a dot this many pixels away, which is half of a fingertip. A member counts as
// nearer than it is, so that the trials behind the front do not catch clicks that are meant for it.
const REACH = 24;
const MEMBER_ADVANTAGE = 6;

/** @type {Partial<Record<RowKind, {tone: string, fill: number, shape: string, radius: number}>>} */
const MARKS = {
  front: { tone: "accent", fill: 1, shape: "circle", radius: 4 },
  beyond: { tone: "accent", fill: 0, shape: "circle", radius: 3.5 },
  completed: { tone: "muted", fill: 0.45, shape: "circle", radius: 2.25 },
  infeasible: { tone: "series-1", fill: 0.45, shape: "rect", radius: 2.75 },
};
const UNBRUSHED_OPACITY = 0.15;

/**
 * Chart.js's way to find what the pointer means. It gives the nearest trial within reach.
 * @param {import("chart.js").Chart<"scatter", {id?: string, leads?: boolean}[]>} chart
 * @param {{x: number, y: number}} pointer
 */
function nearestTrial(chart, pointer) {
  const dots = chart.data.datasets.flatMap(({ data }, datasetIndex) =>
    chart.getDatasetMeta(datasetIndex).data.flatMap((element, index) => {
      const { id, leads } = data[index];
      const away = Math.hypot(element.x - pointer.x, element.y - pointer.y);
      const distance = away - (leads ? MEMBER_ADVANTAGE : 0);
      return id && away <= REACH ? [{ element, datasetIndex, index, distance }] : [];
    }),
  );
  return dots.sort((a, b) => a.distance - b.distance).slice(0, 1);
}

Reflect.get(globalThis, "Chart").Interaction.modes.nearestTrial = nearestTrial;

/**
 * Which values of one objective the plot shows, and on which scale. Unless it shows all, it goes as
 * far beyond the front on either side as the front is wide.
 * @param {Row[]} rows
 * @param {number} index The objective's.
 * @param {Dimension} dimension
 * @param {boolean} showsAll
 */
function windowOf(rows, index, { threshold }, showsAll) {
  const valuesOf = (/** @type {Row[]} */ some) => some.map(({ values }) => values[index]);
  const members = valuesOf(rows.filter(isLeader));
  const zooms = !showsAll && new Set(members).size > 1;
  const spanned = [...(zooms ? members : valuesOf(rows)), threshold ?? NaN].filter(Number.isFinite);
  const log = needsLogarithm(spanned);
  const warp = log ? Math.log : Number;
  const [low, high] = [Math.min(...spanned), Math.max(...spanned)].map(warp);
  const margin = high - low;
  /** @param {number} value */
  const admits = (value) => warp(value) >= low - margin && warp(value) <= high + margin;
  return { index, log, admits, place: (/** @type {number} */ value) => plottable(value, log) };
}

/**
 * A series of lines that cannot be clicked.
 * @param {string} label
 * @param {{x: number, y: number}[][]} lines
 * @param {object} style
 */
function lineSeries(label, lines, style) {
  const data = lines.flatMap((line, i) => (i > 0 ? [{ x: NaN, y: NaN }, ...line] : line));
  return { label, data, showLine: true, pointRadius: 0, borderWidth: 1.25, order: 2, ...style };
}

/**
 * @typedef {object} FrontScene
 * @property {Snapshot} snapshot
 * @property {Dimension[]} objectives
 * @property {Row[]} rows
 * @property {number[]} pair The indices of the objectives across and up.
 * @property {boolean} showsAll Whether trials far from the front are shown too.
 * @property {string} chosenId
 * @property {Selection} selection
 */

/**
 * Gives the rows that are in view, and the chart's configuration.
 * @param {FrontScene} scene
 */
export function frontChart({ snapshot, objectives, rows, pair, showsAll, chosenId, selection }) {
  const [x, y] = pair.map((i) => windowOf(rows, i, objectives[i], showsAll));
  const shown = rows.filter(({ values }) => x.admits(values[x.index]) && y.admits(values[y.index]));
  const names = kindNames(snapshot);
  /** @param {number[]} values */
  const placeOf = (values) => ({ x: x.place(values[x.index]), y: y.place(values[y.index]) });

  /** @param {Row} row */
  function dotOf(row) {
    const readings = objectives.map(
      ({ name, format }, i) => `${shortName(name, 24)} = ${format(row.values[i])}`,
    );
    const note = [`Trial ${row.id}: ${names[row.kind].toLowerCase()}`, ...readings];
    return { ...placeOf(row.values), id: row.id, leads: isLeader(row), note };
  }

  const dotSeries = () =>
    Object.entries(MARKS).map(([kind, { tone, fill, shape, radius }], i) => {
      const own = shown.filter((row) => row.kind === kind);
      /** @param {number} opacity */
      const colors = (opacity) => {
        const [full, faint] = [opacity, opacity * UNBRUSHED_OPACITY].map((o) => color(tone, o));
        return own.map(({ id }) => (selection.isBrushed(id) ? full : faint));
      };
      return {
        label: names[/** @type {RowKind} */ (kind)],
        data: own.map(dotOf),
        order: i < 2 ? 1 : 3,
        clip: false,
        pointStyle: shape,
        pointRadius: radius,
        pointHoverRadius: radius + 2,
        pointBackgroundColor: colors(fill),
        pointBorderColor: colors(1),
        pointBorderWidth: fill === 0 ? 1.25 : 0,
      };
    });

  const chosenSeries = () => ({
    label: "Chosen",
    data: shown.filter(({ id }) => id === chosenId).map(({ values }) => placeOf(values)),
    order: 0,
    clip: false,
    pointRadius: 8,
    pointBorderWidth: 2,
    borderColor: color("text"),
    backgroundColor: "transparent",
  });

  // The edge of the region that the members dominate. It has no meaning in a projection.
  const edgeSeries = () => {
    const members = objectives.length === 2 ? shown.filter(isLeader) : [];
    return lineSeries("Edge", [members.map(({ values }) => placeOf(values))], {
      stepped: x.index === 0 ? "before" : "after",
      borderColor: color("accent", 0.35),
    });
  };

  function errorSeries() {
    const bars = (snapshot.front?.members ?? []).flatMap(({ values, standardErrors }) =>
      (standardErrors.length > 0 ? [x, y] : []).map(({ index, log }) =>
        [-1, 1].map((side) => {
          const end = values[index] + side * standardErrors[index];
          // A logarithmic axis cannot show an end below zero.
          return placeOf(log && end <= 0 ? values : values.with(index, end));
        }),
      ),
    );
    return lineSeries("Standard error", bars, { borderColor: color("accent", 0.7) });
  }

  function thresholdSeries() {
    const [atX, atY] = pair.map((i) => objectives[i].threshold);
    /** @type {(index: number, threshold: number | undefined) => number[]} */
    const extent = (index, threshold) => {
      const all = [...shown.map(({ values }) => values[index]), threshold ?? NaN];
      const known = all.filter(Number.isFinite);
      return [Math.min(...known), Math.max(...known)];
    };
    const lines = [
      atX === undefined ? [] : extent(y.index, atY).map((at) => ({ x: atX, y: y.place(at) })),
      atY === undefined ? [] : extent(x.index, atX).map((at) => ({ x: x.place(at), y: atY })),
    ].filter((line) => line.length > 0);
    return lineSeries("Threshold", lines, { borderColor: color("muted"), borderDash: [5, 4] });
  }

  /** @param {typeof x} window */
  function axisOf({ index, log }) {
    const { metric, direction } = snapshot.overview.session.spec.objectives[index];
    const better = direction === "DIRECTION_MAXIMIZE" ? "more" : "less";
    return axis(`${shortName(metric, 28)} (${better} is better)`, { log });
  }

  function configure() {
    const lines = [edgeSeries(), errorSeries(), thresholdSeries()];
    const { options, ...rest } = scatter(
      [...dotSeries(), chosenSeries(), ...lines],
      axisOf(x),
      axisOf(y),
    );
    /** @type {(event: unknown, found: any[], chart: any) => void} */
    const onClick = (_, [dot], { data }) =>
      dot && selection.choose(data.datasets[dot.datasetIndex].data[dot.index].id);
    /** @type {(event: unknown, found: unknown[], chart: any) => void} */
    const onHover = (_, found, { canvas }) => canvas.classList.toggle("aimed", found.length > 0);
    const interaction = { mode: "nearestTrial" };
    const layout = { padding: { top: 10, right: 10 } };
    return { ...rest, options: { ...options, interaction, layout, onClick, onHover } };
  }

  return { shown, configure };
}
