// The card with the contour of a metric over two variables, and the trials on top of it.

import { plot } from "../common/charts.js";
import { fill, html, svg } from "../common/dom.js";
import { digitsWithin, formatNumber } from "../common/format.js";
import { shortName } from "../common/names.js";
import { axisMenus, briefName } from "../front/name_widgets.js";
import { trialRows } from "../front/trial_rows.js";
import { scatter } from "../trials/sample_plots.js";
import { BAND_COLORS, bandsOf, cellAt, contourImage, interpolate } from "./contour_image.js";
import { variableAxis } from "./variable_axis.js";

/** @import { Chart } from "chart.js" */
/** @import { Dimension, RowKind } from "../front/trial_rows.js" */
/** @import { Trial } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Contour, Importance, Pair } from "./importance_messages.js" */
/** @typedef {ReturnType<typeof variableAxis>} VariableAxis */
/** @typedef {{id: string, kind: RowKind | "failed", values: number[]}} Row */

const HINT = "Point at the map, or tap it, to read the prediction there.";
const MAX_DENSITY = 2;

// The map has the same colors in both themes, and so have the marks on it.
const MARKS = {
  Feasible: { pointStyle: "circle", pointRadius: 2.75, backgroundColor: "#ffffff", order: 1 },
  Infeasible: { pointStyle: "rect", pointRadius: 3.25, backgroundColor: "#f5a352", order: 2 },
  Failed: { pointStyle: "triangle", pointRadius: 5, backgroundColor: "#eb4052", order: 1 },
  Center: { pointStyle: "rectRot", pointRadius: 7.5, backgroundColor: "#f085c3", order: 0 },
};

/**
 * Moves a dot within the cell of its option, so that the dots there do not hide each other. The
 * multiples of two different square roots, modulo 1, spread evenly over a square.
 * @param {string} id The trial's.
 * @param {number} axis 0 across, and 1 up.
 */
const offsetOf = (id, axis) => 0.6 * (((Number(id) * Math.sqrt(2 + axis)) % 1) - 0.5);

/**
 * The contour of a pair, which the server may have given the other way round.
 * @param {Contour[]} contours
 * @param {Pair} pair
 * @returns {Contour | undefined}
 */
function contourOf(contours, pair) {
  const straight = contours.find(({ x, y }) => x.name === pair.x && y.name === pair.y);
  const turned = contours.find(({ x, y }) => x.name === pair.y && y.name === pair.x);
  if (straight || !turned) return straight;
  const { x, y, values, deviations, feasible } = turned;
  const [columns, rows] = [x.values.length, y.values.length];
  /** @type {<T>(grid: T[]) => T[]} */
  const turn = (grid) => grid.map((_, i) => grid[(i % rows) * columns + Math.floor(i / rows)]);
  const grids = { values: turn(values), deviations: turn(deviations), feasible: turn(feasible) };
  return { x: y, y: x, ...grids };
}

/**
 * The model extends over the places where trials failed, so the map must show those trials.
 * @param {Snapshot} snapshot
 * @param {Dimension[]} dimensions
 * @returns {Row[]}
 */
const failedRows = ({ overview: { sample } }, dimensions) =>
  sample.ids.flatMap((id, i) =>
    sample.states[i] === "TRIAL_STATE_FAILED"
      ? { id, kind: "failed", values: dimensions.map(({ sampled }) => sampled[i] ?? NaN) }
      : [],
  );

/** @type {(row: Row) => "Feasible" | "Infeasible" | "Failed"} */
const kindOf = ({ kind }) =>
  kind === "failed" ? "Failed" : kind === "infeasible" ? "Infeasible" : "Feasible";

/**
 * What the stripes mean. The server also marks the points whose nearest trial has failed.
 * @param {Snapshot} snapshot
 */
const stripeMeaning = ({ overview: { session } }) =>
  session.progress.failed === "0" ? "a limit breaks" : "a limit breaks or trials fail";

/** @param {Contour} contour */
function colorBar(contour) {
  const { valueAt } = bandsOf(contour);
  const count = BAND_COLORS.length;
  const [lower, upper] = [valueAt(0), valueAt(count)];
  const digits = lower < upper ? digitsWithin({ lower, upper }, 3) : 5;
  const bands = BAND_COLORS.map((rgb, x) =>
    svg("rect", { x, width: 1.01, height: 1, fill: `rgb(${rgb})` }),
  );
  const box = { viewBox: `0 0 ${count} 1`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const levels = [0, 0.25, 0.5, 0.75, 1].map((part) =>
    html("span", {}, formatNumber(valueAt(part * count), digits)),
  );
  return [svg("svg", box, ...bands), html("div", {}, ...levels)];
}

/**
 * @param {Contour} contour
 * @param {Row[]} rows
 * @param {string} trialId
 * @param {string} stripes What they mean.
 */
function contourKeys(contour, rows, trialId, stripes) {
  const { isUnsure } = bandsOf(contour);
  const values = contour.values.map(Number);
  const breaks = values.some((value, i) => !Number.isNaN(value) && contour.feasible[i] === false);
  const unsure = values.some((value, i) => isUnsure(value, Number(contour.deviations[i])));
  const kinds = new Set(rows.map(kindOf));
  /** @type {[isDrawn: boolean, style: string, text: string][]} */
  const keys = [
    [rows.some(({ id }) => id === trialId), "center", `Trial ${trialId}`],
    [kinds.has("Feasible"), "feasible", "Feasible"],
    [kinds.has("Infeasible"), "infeasible", "Infeasible"],
    [kinds.has("Failed"), "failed", "Failed"],
    [breaks, "striped", stripes[0].toUpperCase() + stripes.slice(1)],
    [unsure, "dotted", "The model is unsure"],
    [values.some(Number.isNaN), "blank", "A rule breaks"],
  ];
  return keys.map(
    ([isDrawn, style, text]) => isDrawn && html("span", { class: `swatch ${style}` }, text),
  );
}

/**
 * What the reader must know so as not to misread the map.
 * @param {Importance} importance
 * @param {Pair} pair
 * @param {Row[]} rows
 * @param {number} variableCount
 */
function caveats({ whole, trialId }, { x, y }, rows, variableCount) {
  const center = rows.find(({ id }) => id === trialId)?.values ?? [];
  const inactive = [x, y].filter((_, i) => Number.isNaN(center[i]));
  const sentences = [
    !whole?.effects.length && `The map covers only a small box around trial ${trialId}.`,
    variableCount > 2 && `All other variables are as at trial ${trialId}.`,
    variableCount > 2 && "The trials differ in those, so their results need not match the map.",
    ...inactive.map((name) => `At that trial, ${briefName(name)} is inactive.`),
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {(pair: Pair) => void} onPair */
export function contourCard(onPair) {
  /** @type {{contour: Contour, metric: string, stripes: string, axes: VariableAxis[]}} */
  let shown;
  // Chart.js redraws on each move of the pointer, and painting is too slow for that.
  /** @type {{key: string, image: OffscreenCanvas} | undefined} */
  let painted;
  const heading = html("h3");
  const menus = axisMenus(onPair);
  const chart = plot("Contour");
  const bar = html("div", { class: "color-bar hint" });
  const legend = html("div", { class: "row hint" });
  const reading = html("p", { class: "hint reading" });
  const remark = html("p", { class: "hint" });
  const details = html("div", { class: "stack contour-notes" }, bar, legend, reading, remark);

  /**
   * Gives the functions that find a pixel's cell across and down.
   * @param {Chart} drawn
   */
  const locators = ({ scales }) =>
    [scales.x, scales.y].map((scale, i) => {
      const { places, hasLevels, dimension } = shown.axes[i];
      const lines = places.map((place) => scale.getPixelForValue(place));
      /** @param {number} pixel Nothing lies between two integers, so the nearest is taken. */
      const snap = (pixel) =>
        scale.getPixelForValue(Math.round(Number(scale.getValueForPixel(pixel))));
      return (/** @type {number} */ pixel) =>
        cellAt(lines, dimension.whole ? snap(pixel) : pixel, hasLevels);
    });

  /** @param {Chart} drawn */
  function paint(drawn) {
    const { left, top, width, height } = drawn.chartArea;
    if (!(width >= 1 && height >= 1)) return;
    const key = [width, height].join();
    if (painted?.key !== key) {
      const density = Math.min(devicePixelRatio, MAX_DENSITY);
      const [across, down] = locators(drawn).map((locate, i) => {
        const length = Math.ceil([width, height][i] * density);
        return Array.from({ length }, (_, at) => locate([left, top][i] + (at + 0.5) / density));
      });
      painted = { key, image: contourImage(shown.contour, across, down, density) };
    }
    drawn.ctx.drawImage(painted.image, left, top, width, height);
  }

  /** @type {(pointer: {x: number, y: number}, found: unknown, drawn: Chart) => void} */
  function read(pointer, _, drawn) {
    const { contour, metric, stripes } = shown;
    const [x, y] = locators(drawn).map((locate, i) => locate([pointer.x, pointer.y][i]));
    const [value, deviation, feasible] = [contour.values, contour.deviations, contour.feasible].map(
      (grid) => interpolate(grid.map(Number), contour.x.values.length, x, y),
    );
    const place = [x, y].map(({ before, after, part }, i) => {
      const { places, dimension } = shown.axes[i];
      const at = places[before] + part * (places[after] - places[before]);
      const text = dimension.format(dimension.whole ? Math.round(at) : at);
      return `${shortName(dimension.name, 24)} = ${text}`;
    });
    const prediction = `${formatNumber(value, 4)} ± ${formatNumber(deviation, 2)}`;
    const limits = feasible < 0.5 ? `, and ${stripes}` : "";
    const verdict = Number.isNaN(value)
      ? "a rule breaks"
      : `${shortName(metric, 24)} ≈ ${prediction}${limits}`;
    fill(reading, `At ${place.join(", ")}: ${verdict}.`);
  }

  /** @type {(rows: Row[], trialId: string) => import("../common/charts.js").Configuration} */
  function configure(rows, trialId) {
    const { axes } = shown;
    /** @param {Row} row */
    const markOf = (row) => (row.id === trialId ? "Center" : kindOf(row));
    /** @param {Row} row */
    function dotOf({ id, values }) {
      const [x, y] = values.map((value, i) =>
        axes[i].hasLevels && id !== trialId ? value + offsetOf(id, i) : value,
      );
      return { x, y, note: [`Trial ${id}`] };
    }
    const datasets = Object.entries(MARKS).map(([label, style]) => ({
      label,
      data: rows.filter((row) => markOf(row) === label).map(dotOf),
      clip: false,
      borderColor: "#1a2030",
      borderWidth: label === "Center" ? 1.5 : 0.75,
      ...style,
    }));
    const [x, y] = axes.map(({ options, dimension }) => options(shortName(dimension.name, 32)));
    const { options, ...rest } = scatter(datasets, x, y);
    const interaction = { mode: "nearest", intersect: true };
    const plugins = [{ id: "contour", beforeDatasetsDraw: paint }];
    return { ...rest, plugins, options: { ...options, interaction, onHover: read, onClick: read } };
  }

  const top = html("div", { class: "row spread" }, heading, menus.element);
  return {
    element: html("div", { class: "card contour" }, top, chart.element, details),
    showMenus: menus.show,
    /** @param {string} reason Shown in the contour's place. */
    clear(reason) {
      fill(heading, "Contour");
      details.hidden = true;
      chart.clear(reason);
    },
    /**
     * Draws the pair's contour, and returns whether the answer has one.
     * @param {Snapshot} snapshot
     * @param {Importance} importance
     * @param {Pair} pair
     * @param {Trial[]} [trials] In place of the sample.
     */
    show(snapshot, importance, pair, trials) {
      const { contours, metric, trialId } = importance;
      const contour = contourOf(contours, pair);
      if (!contour || bandsOf(contour).isEmpty) return false;
      const axes = [contour.x, contour.y].map((each) => variableAxis(snapshot.overview, each));
      if (contour !== shown?.contour) {
        painted = undefined;
        fill(reading, HINT);
      }
      shown = { contour, metric, stripes: stripeMeaning(snapshot), axes };
      /** @type {(value: number, i: number) => boolean} */
      const isOnMap = (value, i) =>
        value >= axes[i].places[0] && value <= Number(axes[i].places.at(-1));
      const dimensions = axes.map(({ dimension }) => dimension);
      const all = [...trialRows(snapshot, dimensions, trials), ...failedRows(snapshot, dimensions)];
      const rows = all.filter(({ values }) => values.every(isOnMap));
      details.hidden = false;
      fill(heading, `Contour of ${shortName(metric, 40)}`);
      fill(bar, ...colorBar(contour));
      fill(legend, ...contourKeys(contour, rows, trialId, shown.stripes));
      fill(remark, caveats(importance, pair, all, snapshot.overview.sample.variableCount));
      chart.draw(() => configure(rows, trialId), `${metric} over ${pair.x} and ${pair.y}.`);
      return true;
    },
    dispose: chart.dispose,
  };
}
