// The types of the gateway's JSON for a front. proto/natgrad/v1/front.proto explains them.

/** @import { Numeric, Objective, Trial } from "../server/messages.js" */

/**
 * @typedef {object} FrontMember
 * @property {Trial} trial
 * @property {number[]} values
 * @property {number[]} standardErrors
 * @property {string} results
 * @property {boolean} beyondThresholds
 */

/**
 * @typedef {object} FrontAxis
 * @property {Objective} objective
 * @property {number} [best]
 * @property {number} [worst]
 * @property {Numeric} [reference]
 */

/**
 * @typedef {object} Front
 * @property {FrontMember[]} members
 * @property {string} size
 * @property {FrontAxis[]} objectives
 * @property {Numeric} [hypervolume]
 * @property {Numeric} [hypervolumeError]
 * @property {{results: string, hypervolume: Numeric}[]} growth
 */

export {};
