// The types of the gateway's JSON for importances. proto/natgrad/v1/importance.proto explains them.

/** @import { Numeric } from "../server/messages.js" */

/** @typedef {{x: string, y: string}} Pair */
/** @typedef {{name: string, values: number[], labels: string[], log: boolean}} Axis */

/**
 * @typedef {object} Effect
 * @property {string} name
 * @property {number} main
 * @property {number} total
 * @property {number} totalError
 * @property {Axis} [axis]
 * @property {Numeric[]} means
 */

/**
 * @typedef {object} RegionEffects
 * @property {string} refusalMessage
 * @property {number} [quality]
 * @property {number} resultsUsed
 * @property {Effect[]} effects
 * @property {number} deviation
 */

/** @typedef {{value: number, label: string, cause: string, limit: string}} LeewayEnd */
/** @typedef {{name: string, value: number, lower: LeewayEnd, upper: LeewayEnd}} Leeway */

/**
 * @typedef {object} Contour
 * @property {Axis} x
 * @property {Axis} y
 * @property {Numeric[]} values
 * @property {Numeric[]} deviations
 * @property {boolean[]} feasible
 */

/**
 * @typedef {object} Importance
 * @property {string} metric
 * @property {string} trialId
 * @property {RegionEffects} [whole]
 * @property {RegionEffects} [near]
 * @property {Leeway[]} leeways
 * @property {string} leewayRefusal
 * @property {Contour[]} contours
 */

export {};
