// Asks the server for the explorer's pictures, with one request in flight at most.

import { ApiError, call, isTransient } from "../server/api.js";
import { MODELS, PLANES } from "./explorer_settings.js";

/** @import { CriticalPoint, Flow, Member, Polynomial } from "../server/distribution_messages.js" */
/** @import { Settings } from "./explorer_settings.js" */

/**
 * @typedef {object} Picture Everything that the explorer draws for one choice of settings.
 * @property {Settings} settings
 * @property {Polynomial} polynomial
 * @property {string[][]} statistics
 * @property {number} optimum
 * @property {Member} start
 * @property {Flow[]} flows
 * @property {(CriticalPoint & {natural?: number[]})[]} criticalPoints
 * @property {Member[][]} [portrait] Natural flows through other points, which are loaded last.
 */

/**
 * The pause between two pictures, the time for which the settings must stay unchanged before the
 * portrait is loaded, and the wait after an outage.
 */
const PAUSE_MS = 60;
const REST_MS = 250;
const RETRY_MS = 1000;
// The points through which the phase portrait's flows go, as shares of the plane's half width. None
// is on a diagonal, where a flow may end in a saddle.
const PORTRAIT_POINTS = [-0.28, 0.28, -0.85, 0.85].flatMap((x, _, all) =>
  all.map((y) => [x, y + 0.02]),
);
/** A point that is closer than this to an earlier flow gets no flow of its own. */
const PORTRAIT_SPACING = 0.1;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * The request for the natural and the vanilla flow from `start`.
 * @param {Settings} settings
 * @param {string[][]} statistics
 * @param {number[]} start
 */
function flowRequest({ polynomial, direction, parameters, coupling }, statistics, start) {
  const rest = statistics.length > start.length ? [coupling] : [];
  return {
    polynomial,
    direction: `DIRECTION_${direction.toUpperCase()}`,
    family: { statistics: statistics.map((variables) => ({ variables })) },
    parameterization: `PARAMETERIZATION_${parameters.toUpperCase()}`,
    start:
      parameters === "natural"
        ? { natural: [...start, ...rest] }
        : { expectation: start, natural: rest },
    flows: true,
  };
}

/** @param {Settings} settings */
const portraitKey = (settings) => JSON.stringify({ ...settings, start: undefined });

/**
 * Loads a picture for each request. Settings that newer ones replace while a call is under way are
 * skipped, so pictures come in order.
 * @param {(picture: Picture) => void} show
 * @param {(error: ApiError) => void} refuse Called only for the newest settings. After an outage
 *   they are asked for again until the server answers.
 */
export function pictureSource(show, refuse) {
  const lifetime = new AbortController();
  /** @type {Settings | undefined} */
  let waiting;
  /** @type {Promise<void> | undefined} */
  let working;
  /** @type {Picture | undefined} */
  let last;

  /** @param {object} body */
  const analyze = (body) => call("./v1:analyze", { body, signal: lifetime.signal });

  /**
   * @param {string} text
   * @returns {Promise<Polynomial>}
   */
  async function expand(text) {
    if (last?.settings.polynomial === text) return last.polynomial;
    const { polynomial } = await analyze({ polynomial: text });
    const count = polynomial.variables.length;
    if (count === 2) return polynomial;
    const description = `the explorer needs 2 variables, and this has ${count}`;
    throw new ApiError("INVALID_ARGUMENT", `polynomial: ${description}`, {
      field: "polynomial",
      description,
    });
  }

  /**
   * @param {Settings} settings
   * @returns {Promise<Picture>}
   */
  async function loadPicture(settings) {
    const polynomial = await expand(settings.polynomial);
    const statistics = MODELS[settings.model].map((positions) =>
      positions.map((position) => polynomial.variables[position].name),
    );
    const request = flowRequest(settings, statistics, settings.start);
    const answer = await analyze({ ...request, geometry: true, criticalPoints: true });
    for (const point of answer.criticalPoints.points) {
      if (settings.parameters !== "natural" || point.place !== "PLACE_INTERIOR") continue;
      const { geometry } = await analyze({
        polynomial: request.polynomial,
        family: request.family,
        start: { expectation: point.expectation },
        geometry: true,
      });
      point.natural = geometry.natural;
    }
    const sameLandscape = last && portraitKey(last.settings) === portraitKey(settings);
    return {
      settings,
      polynomial,
      statistics,
      optimum: answer.optimum.value,
      start: answer.geometry,
      flows: answer.flows,
      criticalPoints: answer.criticalPoints.points,
      portrait: sameLandscape ? last?.portrait : undefined,
    };
  }

  /**
   * Loads the phase portrait. Returns undefined if newer settings arrive meanwhile.
   * @param {Picture} picture
   */
  async function loadPortrait({ settings, statistics }) {
    /** @type {Settings} */
    const backward = {
      ...settings,
      direction: settings.direction === "minimize" ? "maximize" : "minimize",
    };
    const { reach } = PLANES[settings.parameters];
    /** @type {Member[][]} */
    const paths = [];
    await pause(REST_MS);
    for (const shares of PORTRAIT_POINTS) {
      const start = shares.map((share) => share * reach);
      const distances = paths
        .flat()
        .map(({ [settings.parameters]: [x, y] }) => Math.hypot(x - start[0], y - start[1]));
      if (Math.min(...distances) < PORTRAIT_SPACING * reach) continue;
      const halves = [];
      for (const half of [backward, settings]) {
        if (waiting) return undefined;
        /** @type {{flows: Flow[]}} */
        const { flows } = await analyze(flowRequest(half, statistics, start));
        halves.push(flows.find(({ gradient }) => gradient === "GRADIENT_NATURAL")?.points ?? []);
      }
      paths.push([...halves[0].reverse(), ...halves[1]]);
    }
    return paths;
  }

  async function work() {
    while (waiting && !lifetime.signal.aborted) {
      const settings = waiting;
      waiting = undefined;
      try {
        show((last = await loadPicture(settings)));
        await pause(PAUSE_MS);
        if (waiting || last.portrait) continue;
        last.portrait = await loadPortrait(last);
        if (!waiting) show(last);
      } catch (error) {
        if (lifetime.signal.aborted) return;
        if (!(error instanceof ApiError)) throw error;
        if (waiting) continue;
        refuse(error);
        if (!isTransient(error)) continue;
        await pause(RETRY_MS);
        waiting ??= settings;
      }
    }
  }

  return {
    /** @param {Settings} settings */
    request(settings) {
      waiting = settings;
      working ??= work().finally(() => (working = undefined));
    },
    dispose: () => lifetime.abort(),
  };
}
