// The kinds of curves, and how each is drawn and named. The mark at a curve's end tells its kind
// without the help of color.

import { html, svg } from "../common/dom.js";
import { formatNumber } from "../common/format.js";
import { hasSeveralObjectives } from "../common/goal.js";

/** @import { Progress, Spec } from "../server/messages.js" */
/** @import { Curve } from "./curve_messages.js" */

/** Each mark: its options in Chart.js, and its outline in a legend. */
const MARKS = {
  dot: { pointStyle: "circle", radius: 2.75, path: "M-3 0a3 3 0 0 0 6 0a3 3 0 0 0-6 0" },
  square: { pointStyle: "rect", radius: 3.75, path: "M-3-3h6v6h-6z" },
  cross: { pointStyle: "crossRot", radius: 5, path: "M-4-4l8 8m0-8l-8 8" },
  bar: { pointStyle: "line", rotation: 90, radius: 5, path: "M0-5v10" },
  arrow: { pointStyle: "triangle", rotation: 90, radius: 5, path: "M-3-4l7 4l-7 4z" },
  diamond: { pointStyle: "rectRot", radius: 5.5, path: "M-5 0l5-5l5 5l-5 5z" },
};

/**
 * @typedef {object} Look
 * @property {string} label
 * @property {string} tone A color of style.css.
 * @property {{pointStyle: string, rotation?: number, radius: number, path: string}} mark
 * @property {boolean} [hollow] Whether the mark is only an outline.
 * @property {number[]} [dash]
 * @property {number} [width]
 * @property {number} [opacity]
 */

const STRONG = { width: 2, opacity: 1 };

/** From the back of the plot to its front. */
export const KINDS = /** @satisfies {Record<string, Look>} */ ({
  stopped: { label: "Stopped early", tone: "muted", mark: MARKS.dot, hollow: true, width: 1 },
  retracted: { label: "Retracted", tone: "series-4", mark: MARKS.bar },
  interrupted: { label: "Interrupted", tone: "series-6", mark: MARKS.bar, dash: [1, 4] },
  failed: { label: "Failed", tone: "bad", mark: MARKS.cross, dash: [1, 3], opacity: 0.8 },
  infeasible: { label: "Infeasible", tone: "series-1", mark: MARKS.square },
  full: { label: "Ran to the end", tone: "accent", mark: MARKS.dot },
  best: { label: "Best", tone: "text", mark: MARKS.diamond, ...STRONG },
  running: { label: "Running", tone: "good", mark: MARKS.arrow, dash: [5, 4], ...STRONG },
});

/** How a line that is singled out differs from its kind. */
export const SINGLED_OUT = { tone: "series-3", width: 2.5, opacity: 1 };

/** @typedef {keyof typeof KINDS} Kind */
/** @typedef {{id: string, kind: Kind, steps: number[], values: number[], curve: Curve}} Line */

/** @param {Kind} kind */
export const lookOf = (kind) => ({
  hollow: false,
  dash: [],
  width: 1.25,
  opacity: 0.5,
  .../** @type {Look} */ (KINDS[kind]),
});

/**
 * @param {Curve} curve
 * @param {boolean} isBest
 * @returns {Kind}
 */
function kindOf({ state, stoppedEarly, feasible }, isBest) {
  if (state === "TRIAL_STATE_RUNNING") return "running";
  if (state === "TRIAL_STATE_FAILED") return "failed";
  if (state === "TRIAL_STATE_RETRACTED") return "retracted";
  if (state !== "TRIAL_STATE_COMPLETED") return "interrupted";
  if (stoppedEarly) return "stopped";
  return isBest ? "best" : feasible ? "full" : "infeasible";
}

/**
 * @param {Curve} curve
 * @param {Spec} spec
 * @param {Progress} progress
 * @returns {Line}
 */
export function lineOf(curve, spec, progress) {
  const { trialId: id, steps, values } = curve;
  const isBest = id === progress.bestTrialId && !hasSeveralObjectives(spec);
  return { id, kind: kindOf(curve, isBest), steps, values: values.map(Number), curve };
}

/**
 * Such as "0.25 at step 40".
 * @param {number | undefined} step
 * @param {import("../server/messages.js").Numeric | undefined} value
 */
export const formatMeasurement = (step, value) =>
  `${formatNumber(value)} at step ${formatNumber(step)}`;

/**
 * Says what has become of a line's trial, such as "Trial 7: stopped early at step 12".
 * @param {Line} line
 */
export function describeLine({ id, kind, steps, curve }) {
  const how = `Trial ${id}: ${KINDS[kind].label.toLowerCase()}`;
  if (curve.value !== undefined) return `${how}, with the value ${formatNumber(curve.value)}`;
  return `${how} at step ${formatNumber(steps.at(-1))}`;
}

/**
 * A legend's entry.
 * @param {ReturnType<typeof lookOf>} look
 */
export function lineKey({ label, tone, mark, hollow, dash, width }) {
  const stroke = `var(--${tone})`;
  const sample = svg(
    "svg",
    { viewBox: "-20 -6 26 12", stroke, "stroke-width": 1.25, "aria-hidden": "true" },
    svg("path", { d: "M-20 0H0", "stroke-width": width, "stroke-dasharray": dash.join(" ") }),
    svg("path", { d: mark.path, fill: hollow ? "var(--surface)" : stroke }),
  );
  return html("span", { class: "curve-key" }, sample, label);
}

/**
 * A legend's entries for the kinds that occur among the lines.
 * @param {Line[]} lines
 */
export const lineKeys = (lines) =>
  /** @type {Kind[]} */ (Object.keys(KINDS))
    .filter((kind) => lines.some((line) => line.kind === kind))
    .map((kind) => lineKey(lookOf(kind)))
    .reverse();
