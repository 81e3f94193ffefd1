// The explorer's settings, and their form in the page's address.

/**
 * @typedef {object} Settings
 * @property {string} polynomial
 * @property {string} model A key of MODELS.
 * @property {"expectation" | "natural"} parameters
 * @property {"minimize" | "maximize"} direction
 * @property {number[]} start On the plane of the first two parameters.
 * @property {number} coupling The start's third natural parameter, if the model has one.
 */

/**
 * Each model's statistics, as the positions of their variables.
 * @type {Record<string, number[][]>}
 */
export const MODELS = {
  independence: [[0], [1]],
  second: [[1], [0, 1]],
  first: [[0], [0, 1]],
  saturated: [[0], [1], [0, 1]],
};

/** For each kind of parameters: its letter, the half width of its plane, and the farthest start. */
export const PLANES = {
  expectation: { letter: "η", reach: 1, limit: 0.99 },
  natural: { letter: "θ", reach: 3, limit: 3 },
};

/** @type {Settings} */
const DEFAULTS = {
  polynomial: "x1 + 2 x2 + 3 x1 x2",
  model: "independence",
  parameters: "expectation",
  direction: "minimize",
  start: [0.6, 0.8],
  coupling: 0,
};

/** @type {[string, Partial<Settings>][]} */
const EXAMPLES = [
  ["No interaction", { polynomial: "x1 + 2 x2 + 0 x1 x2", start: [0.6, 0.9] }],
  ["A weak one", { polynomial: "x1 + 2 x2 + 0.85 x1 x2", start: [0.6, 0.9] }],
  ["A center", { polynomial: "x1 + 2 x2 + 1.25 x1 x2", start: [-0.4, 0.9] }],
  ["A local minimum", { polynomial: "x1 + 2 x2 + 5 x1 x2", start: [0.2, 0.7] }],
  ["A better model", { polynomial: "x1 + 2 x2 + 5 x1 x2", model: "second", start: [0.7, 0.14] }],
  ["In θ", { parameters: "natural", start: [1.5, 2.2] }],
];

export const PRESETS = EXAMPLES.map(([name, changes]) => ({
  name,
  settings: { ...DEFAULTS, ...changes },
}));

/**
 * Clamps and rounds a coordinate of the start.
 * @param {number} number
 * @param {Settings["parameters"]} parameters
 */
export function startCoordinate(number, parameters) {
  const { limit } = PLANES[parameters];
  return Number(Math.max(-limit, Math.min(number || 0, limit)).toFixed(4));
}

/**
 * Reads the settings from an address. A setting that is missing or invalid takes its default.
 * @param {string} hash
 * @returns {Settings}
 */
export function settingsOf(hash) {
  const query = new URLSearchParams(hash.replace(/^[^?]*/, ""));
  const model = query.get("model") ?? "";
  const parameters = query.get("parameters") === "natural" ? "natural" : "expectation";
  const start = query.get("start")?.split(",").map(Number) ?? DEFAULTS.start;
  return {
    polynomial: query.get("polynomial") ?? DEFAULTS.polynomial,
    model: Object.hasOwn(MODELS, model) ? model : DEFAULTS.model,
    parameters,
    direction: query.get("direction") === "maximize" ? "maximize" : "minimize",
    start: [0, 1].map((i) => startCoordinate(start[i], parameters)),
    coupling: startCoordinate(start[2], "natural"),
  };
}

/** @param {Settings} settings */
export function hashOf({ start, coupling, ...named }) {
  const numbers = coupling === 0 ? start : [...start, coupling];
  return `#/explorer?${new URLSearchParams(named)}&start=${numbers}`;
}
