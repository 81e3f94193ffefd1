// The types of the gateway's JSON, as far as the page reads it. proto/natgrad/v1 explains them.

/** @typedef {number | string} Numeric A 64-bit integer, NaN or an infinity comes as a string. */

/**
 * @typedef {object} Value
 * @property {Numeric} [real]
 * @property {string} [integer]
 * @property {string} [text]
 * @property {boolean} [boolean]
 * @property {null} [none]
 * @property {{values: Numeric[], shape: number[]}} [array]
 * @property {{data: string, size: number}} [spins]
 * @property {{data: string, size: number}} [bits]
 */

/**
 * @typedef {object} Real
 * @property {number} lower
 * @property {number} upper
 * @property {boolean} log
 * @property {number} [step]
 * @property {number[]} values
 * @property {string} series
 */

/**
 * @typedef {object} Parameter It has one kind; those not named here are arrays.
 * @property {string} name
 * @property {Real} [real]
 * @property {{lower: number, upper: number, log: boolean}} [integer]
 * @property {{options: Value[]}} [choice]
 * @property {{options: Value[]}} [ordinal]
 * @property {{size: number, lower: Numeric[], upper: Numeric[]}} [vector]
 * @property {{size: number, lower: Numeric[], upper: Numeric[]}} [mixture]
 * @property {{size: number}} [spins]
 * @property {{size: number}} [bits]
 * @property {Value} [initial]
 * @property {string} [when]
 */

/** @typedef {{metric: string, lower?: Numeric, upper?: Numeric}} Constraint */

/** @typedef {{metric: string, direction: string, threshold?: number}} Objective */

/**
 * @typedef {object} Spec
 * @property {Parameter[]} parameters
 * @property {Objective[]} objectives
 * @property {Constraint[]} constraints
 * @property {string[]} rules
 * @property {Record<string, string>} derived
 * @property {string} algorithm
 * @property {Record<string, unknown>} [options]
 * @property {string} seed
 * @property {boolean} noisy
 * @property {string} schedule
 * @property {string} [leaseDuration]
 * @property {boolean} stopEarly
 */

/**
 * @typedef {object} Budget
 * @property {string} [maxEvaluations]
 * @property {Numeric} [target]
 * @property {string} [maxDuration]
 * @property {string} [maxStall]
 */

/** @typedef {{trialId: string, state: string, repeated: boolean}} Acknowledgement */

/** @typedef {{name: string, value: number, standardError?: number, state: string}} FittedVariable */

/**
 * @typedef {object} Uncertainty
 * @property {string} trialId
 * @property {number[]} residuals
 * @property {string} refusal
 * @property {string} refusalMessage
 * @property {FittedVariable[]} variables
 * @property {number[]} correlations
 * @property {string} degreesOfFreedom
 * @property {number} residualDeviation
 */

/**
 * @typedef {object} Progress
 * @property {string} state
 * @property {string} stopReason
 * @property {string} stopMessage
 * @property {string} evaluations
 * @property {string} running
 * @property {string} queued
 * @property {string} completed
 * @property {string} failed
 * @property {string} abandoned
 * @property {string} retracted
 * @property {string} imported
 * @property {string} stall
 * @property {string} frontSize
 * @property {string} bestTrialId
 * @property {number} [bestValue]
 * @property {string} [elapsed]
 * @property {string} revision
 * @property {Estimate} [bestEstimate]
 * @property {string} nearestTrialId
 * @property {number} brokenLimits
 * @property {Limit} [worstLimit]
 * @property {CurveSummary} [curves]
 */

/**
 * @typedef {object} CurveSummary
 * @property {string} stoppedEarly
 * @property {number} [finalStep]
 * @property {Numeric} stepsRun
 * @property {Numeric} stepsSaved
 * @property {string} [timeSaved]
 */

/**
 * @typedef {object} Limit
 * @property {string} kind
 * @property {string} name
 * @property {boolean} upper
 * @property {number} limit
 * @property {number} value
 * @property {number} [excess]
 */

/**
 * @typedef {object} Estimate
 * @property {string} trialId
 * @property {number} value
 * @property {number} [standardError]
 * @property {string} results
 * @property {string} feasibleResults
 */

/**
 * @typedef {object} Trial
 * @property {string} id
 * @property {string} state
 * @property {Record<string, Value>} params Inactive parameters are absent.
 * @property {number} [value]
 * @property {Numeric[]} constraints
 * @property {Record<string, Numeric>} metrics
 * @property {Record<string, Numeric>} derived
 * @property {boolean} feasible
 * @property {string} reason
 * @property {string} failureKind
 * @property {boolean} imported
 * @property {boolean} enqueued
 * @property {string} worker
 * @property {number} attempt
 * @property {number} seed
 * @property {string} [startTime]
 * @property {string} [endTime]
 * @property {Record<string, Value>} gradient
 * @property {number[]} residuals
 * @property {number} residualCount
 * @property {boolean} stoppedEarly
 * @property {{step: number, value: Numeric}} [lastMeasurement]
 * @property {number} [estimatedValue]
 */

/**
 * @typedef {object} Session
 * @property {string} id
 * @property {string} uid
 * @property {Spec} spec
 * @property {Budget} [budget]
 * @property {boolean} paused
 * @property {string} unfinishedForkOf
 * @property {Record<string, string>} labels
 * @property {string} chosenAlgorithm
 * @property {Progress} progress
 * @property {Trial} [bestTrial]
 * @property {Trial} [nearestTrial]
 * @property {Limit[]} limits
 * @property {number} omittedLimits
 * @property {string} createTime
 * @property {string} updateTime
 * @property {string} [leaseExpireTime]
 */

/** @typedef {{results: string, elapsed?: string, trialId: string, value: number}} Improvement */

/**
 * @typedef {object} Moment
 * @property {string} results
 * @property {string} algorithm
 * @property {string} updates
 * @property {number} restarts
 * @property {number} [stepSize]
 * @property {number[]} axisLengths
 * @property {Record<string, number>} standardDeviations
 * @property {Record<string, number>} probabilities
 */

/** @typedef {{name: string, values: Numeric[]}} Column */

/**
 * @typedef {object} TrialSample
 * @property {string[]} ids
 * @property {string[]} states
 * @property {boolean[]} feasible
 * @property {boolean[]} stoppedEarly Empty if none was.
 * @property {Numeric[]} values
 * @property {Column[]} variables
 * @property {number} variableCount
 * @property {Column[]} metrics
 * @property {Column[]} constraints
 */

/**
 * @typedef {object} Attempt
 * @property {string} trialId
 * @property {string} state
 * @property {string} worker
 * @property {string} startTime
 * @property {string} [endTime]
 * @property {boolean} stoppedEarly
 */

/**
 * @typedef {object} Overview
 * @property {Session} session
 * @property {Improvement[]} improvements
 * @property {Moment[]} moments
 * @property {TrialSample} sample
 * @property {Attempt[]} attempts
 */

export {};
