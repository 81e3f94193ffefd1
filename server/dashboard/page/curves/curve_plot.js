// Plots curves. Chart.js draws the axes and the marks at the curves' ends. The lines are stroked
// here, since Chart.js would keep an object for each of their thousands of measurements.

import { axis, color, plot } from "../common/charts.js";
import { maximizes, objectiveOf } from "../common/goal.js";
import { shortName } from "../common/names.js";
import { KINDS, lookOf, SINGLED_OUT } from "./curve_kinds.js";
import { curveScale } from "./curve_scale.js";

/** @import { Chart } from "chart.js" */
/** @import { Spec } from "../server/messages.js" */
/** @import { Kind, Line } from "./curve_kinds.js" */
/** @typedef {{x: number, y: number}} Place In pixels. `y` is NaN where the value is. */
/** @typedef {{tone: string, opacity: number, width: number}} Weight */
/** @typedef {{line: Line, places: Place[], end: Place}} Trace A line as it lies on the canvas. */

const LAYERS = /** @type {Kind[]} */ (Object.keys(KINDS));
// A canvas drops a line to a place that is absurdly far away, so a line ends this many pixels
// outside of the plot.
const FARTHEST = 10_000;
// How many pixels the pointer may be from a line.
const REACH = 16;
// While one line is singled out, a crowd of others is drawn with this share of its opacity.
const FADED = 0.45;

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * The distance from a place to the straight piece between two others.
 * @param {Place} place
 * @param {Place} from
 * @param {Place} to
 */
function distanceToPiece({ x, y }, from, to) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const along = clamp(((x - from.x) * dx + (y - from.y) * dy) / (dx * dx + dy * dy) || 0, 0, 1);
  return Math.hypot(from.x + along * dx - x, from.y + along * dy - y);
}

/**
 * Strokes a trace. A NaN leaves a gap, and a measurement between two gaps is a dot.
 * @param {CanvasRenderingContext2D} context
 * @param {Trace} trace
 */
function stroke(context, { places }) {
  context.beginPath();
  places.forEach(({ x, y }, i) => {
    if (Number.isNaN(y)) return;
    if (i === 0 || Number.isNaN(places[i - 1].y)) context.moveTo(x - 0.5, y);
    context.lineTo(x, y);
  });
  context.stroke();
}

/** @param {string} name What a screen reader calls the plot. */
export function curvePlot(name) {
  const chart = plot(name);
  const scale = curveScale(draw);
  /** @type {{spec: Spec, lines: Line[], description: string}} */
  let scene;
  /** @type {import("./curve_scale.js").CurveAxis} */
  let valueAxis;
  /** @type {Trace[]} From the back to the front. */
  let traces = [];
  let singledOutId = "";

  /**
   * Where a line's mark stands: on the edge if its end is out of view, and the worst edge for NaN.
   * @param {Line} line
   */
  function endOf({ steps, values }) {
    const [low, high] = valueAxis.range;
    const [x, value] = [Number(steps.at(-1)), Number(values.at(-1))];
    const worst = maximizes(scene.spec) ? low : high;
    return { x, y: Number.isNaN(value) ? worst : clamp(value, low, high) };
  }

  /** @param {Chart} instance */
  function layOut({ scales: { x, y }, chartArea: { top, bottom } }) {
    const warp = valueAxis.log ? (/** @type {number} */ at) => Math.log(Math.max(at, 0)) : Number;
    const [low, high] = [y.min, y.max].map(warp);
    /** @type {(step: number, value: number) => Place} */
    const placeOf = (step, value) => {
      const height = ((warp(value) - low) / (high - low)) * (bottom - top);
      return { x: x.getPixelForValue(step), y: bottom - clamp(height, -FARTHEST, FARTHEST) };
    };
    traces = scene.lines
      .toSorted((a, b) => LAYERS.indexOf(a.kind) - LAYERS.indexOf(b.kind))
      .map((line) => ({
        line,
        places: line.steps.map((step, i) => placeOf(step, line.values[i])),
        end: placeOf(endOf(line).x, endOf(line).y),
      }));
  }

  /**
   * @param {Chart} instance
   * @param {Trace[]} some
   * @param {(look: ReturnType<typeof lookOf>) => Weight} weightOf
   */
  function strokeAll({ ctx: context, chartArea: { left, top, right, bottom } }, some, weightOf) {
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    context.lineCap = context.lineJoin = "round";
    for (const trace of some) {
      const look = lookOf(trace.line.kind);
      const { tone, opacity, width } = weightOf(look);
      context.strokeStyle = color(tone, opacity);
      context.lineWidth = width;
      context.setLineDash(look.dash);
      stroke(context, trace);
    }
    context.restore();
  }

  const singledOut = () => traces.filter(({ line }) => line.id === singledOutId);

  /** @type {import("chart.js").Plugin} */
  const strokes = {
    id: "curves",
    afterLayout: layOut,
    beforeDatasetsDraw(instance) {
      const share = singledOut().length > 0 && traces.length > 2 ? FADED : 1;
      strokeAll(instance, traces, (look) => ({ ...look, opacity: share * look.opacity }));
    },
    afterDatasetsDraw(instance) {
      strokeAll(instance, singledOut(), () => SINGLED_OUT);
      const { ctx: context } = instance;
      for (const { end } of singledOut()) {
        context.save();
        context.strokeStyle = color(SINGLED_OUT.tone);
        context.lineWidth = 1.5;
        context.beginPath();
        context.arc(end.x, end.y, 8, 0, 2 * Math.PI);
        context.stroke();
        context.restore();
      }
    },
  };

  /** @param {Kind} kind */
  function endSeries(kind) {
    const { label, tone, mark, hollow } = lookOf(kind);
    return {
      label,
      data: scene.lines.filter((line) => line.kind === kind).map(endOf),
      order: -LAYERS.indexOf(kind),
      clip: false,
      pointStyle: mark.pointStyle,
      pointRadius: mark.radius,
      rotation: mark.rotation,
      backgroundColor: color(hollow ? "surface" : tone),
      borderColor: color(tone),
      borderWidth: 1.25,
    };
  }

  function configure() {
    const suggestedMin = Math.min(...scene.lines.map(({ steps }) => steps[0]));
    const isWhole = scene.lines.every(({ steps }) => steps.every(Number.isInteger));
    return {
      type: "scatter",
      data: { datasets: LAYERS.map(endSeries) },
      plugins: [strokes],
      options: {
        events: [],
        layout: { padding: { top: 10, right: 10 } },
        scales: {
          x: axis("Step", { suggestedMin, ticks: { precision: isWhole ? 0 : undefined } }),
          y: valueAxis.options(shortName(objectiveOf(scene.spec), 32)),
        },
      },
    };
  }

  function draw() {
    valueAxis = scale.fit(scene.lines);
    chart.draw(configure, scene.description);
  }

  return {
    element: chart.element,
    controls: scale.controls,
    /**
     * @param {Spec} spec
     * @param {Line[]} lines Each has a measurement.
     * @param {string} description For a screen reader.
     */
    show(spec, lines, description) {
      scene = { spec, lines, description };
      draw();
    },
    /** @param {string} id The trial whose line stands out. Empty: none. */
    singleOut(id) {
      if (id === singledOutId) return;
      singledOutId = id;
      chart.repaint();
    },
    /**
     * The line under the pointer and the index of its nearest measurement, if there is one.
     * @param {MouseEvent} event
     */
    lineAt({ clientX, clientY }) {
      const { left, top } = chart.element.getBoundingClientRect();
      const pointer = { x: clientX - left, y: clientY - top };
      /** @param {Place} place */
      const distanceTo = (place) => distanceToPiece(pointer, place, place);
      /** @type {{line: Line, index: number} | undefined} */
      let found;
      let least = REACH;
      /** @type {(line: Line, index: number, distance: number) => void} */
      const consider = (line, index, distance) => {
        if (distance <= least) [found, least] = [{ line, index }, distance];
      };
      for (const { line, places, end } of traces) {
        for (let i = 1; i < places.length; ++i) {
          const [from, to] = [places[i - 1], places[i]];
          const index = pointer.x - from.x < to.x - pointer.x ? i - 1 : i;
          consider(line, index, distanceToPiece(pointer, from, to));
        }
        // Within a mark, the mark wins over the lines that pass behind it.
        consider(line, places.length - 1, distanceTo(end) - lookOf(line.kind).mark.radius);
      }
      return found;
    },
    dispose: chart.dispose,
  };
}
