// The types of GetCurves's JSON. proto/natgrad/v1/curves.proto explains them.

/** @import { Numeric, Progress } from "../server/messages.js" */

/**
 * @typedef {object} Curve
 * @property {string} trialId
 * @property {number[]} steps
 * @property {Numeric[]} values
 * @property {string} state
 * @property {boolean} stoppedEarly
 * @property {boolean} feasible
 * @property {number} [value]
 * @property {string} worker
 * @property {string} [startTime]
 */

/** @typedef {{curves: Curve[], progress: Progress}} Curves */

/** The most curves that one answer holds. */
export const MAX_CURVES = 100;
