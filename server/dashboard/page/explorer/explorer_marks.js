// The names and symbols of critical points, flows and parameters.

import { svg } from "../common/dom.js";
import { PLANES } from "./explorer_settings.js";

/** @import { Picture } from "./explorer_source.js" */

const DISC = "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0";

/** @type {Record<string, {outline: string, meaning: string}>} */
export const KINDS = {
  stable: { outline: DISC, meaning: "attracts" },
  unstable: { outline: DISC, meaning: "repels" },
  saddle: { outline: "M0-7.5L7.5 0 0 7.5-7.5 0z", meaning: "does both" },
  center: { outline: `${DISC}M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0`, meaning: "is circled" },
  degenerate: { outline: "M-5.5-5.5h11v11h-11z", meaning: "at a bifurcation" },
};

/**
 * "CRITICAL_TYPE_SADDLE" gives "saddle".
 * @param {string} constant
 */
export const lastWord = (constant) => constant.replace(/.*_/, "").toLowerCase();

/**
 * @param {string} kind
 * @param {number[]} position
 */
export const criticalMark = (kind, [x, y] = [0, 0]) =>
  svg("path", {
    class: `critical ${kind}`,
    d: KINDS[kind].outline,
    transform: `translate(${x} ${y})`,
  });

/** @param {SVGElement} mark */
const symbol = (mark) =>
  svg("svg", { class: "symbol", viewBox: "-12 -9 24 18", "aria-hidden": "true" }, mark);

/** @param {string} kind */
export const criticalSymbol = (kind) => symbol(criticalMark(kind));

/** @param {string} kind "natural", "vanilla" or "portrait". */
export const flowSymbol = (kind) => symbol(svg("path", { class: `flow ${kind}`, d: "M-11 0h22" }));

/**
 * Such as "η(x1 x2)", one for each statistic.
 * @param {Picture} picture
 */
export const parameterNames = ({ settings, statistics }, parameters = settings.parameters) =>
  statistics.map((variables) => `${PLANES[parameters].letter}(${variables.join(" ")})`);
