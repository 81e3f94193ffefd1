// The types of distribution.proto and analysis.proto as JSON, as far as the page reads them.

/** @import { Numeric, Value } from "./messages.js" */

/**
 * @typedef {object} Distribution
 * @property {string} algorithm
 * @property {string} updates
 * @property {string} resultsUsed
 * @property {number} population
 * @property {number} restarts
 * @property {Record<string, Value>} center
 * @property {Gaussian} [gaussian]
 * @property {Marginal[]} marginals
 * @property {LearnedModel} [model]
 */

/**
 * @typedef {object} Gaussian
 * @property {string[]} variables
 * @property {Numeric} stepSize
 * @property {Numeric[]} standardDeviations
 * @property {Numeric[]} axisLengths
 * @property {Numeric[]} correlations
 */

/** @typedef {{variable: string, probabilities: number[]}} Marginal */
/** @typedef {{variables: string[], coefficient: number}} Term */
/** @typedef {{variables: {name: string}[], terms: Term[]}} Polynomial */

/**
 * @typedef {object} LearnedModel
 * @property {Polynomial} polynomial
 * @property {boolean} ofRanks
 * @property {boolean} exact
 * @property {string} results
 * @property {Numeric} [heldOutR2]
 * @property {Numeric} [heldOutRankCorrelation]
 */

/**
 * @typedef {object} Analysis The bound and optimum of a session's learned model.
 * @property {LearnedModel} model
 * @property {string} direction
 * @property {{value: number, converged: boolean}} bound
 * @property {{value: number}} [optimum]
 * @property {Gap} [gap]
 */

/**
 * @typedef {object} Gap
 * @property {string} bestTrialId
 * @property {number} bestValue
 * @property {number} predicted
 * @property {number} distance
 * @property {boolean} ignoresConstraints
 */

/** @typedef {{natural: number[], expectation: number[], value: number}} Member A distribution. */
/** @typedef {{gradient: string, points: Member[], end: string}} Flow */

/**
 * @typedef {object} CriticalPoint
 * @property {number[]} expectation
 * @property {number} value
 * @property {string} type
 * @property {string} place
 * @property {{real: number, imaginary: number}[]} eigenvalues
 */

export {};
