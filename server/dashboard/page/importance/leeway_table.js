// Shows how far each variable may move from a trial before a limit breaks.

import { html, svg } from "../common/dom.js";
import { digitsWithin, formatNumber, MAX_DIGITS } from "../common/format.js";
import { shortName } from "../common/names.js";
import { nameCell } from "../front/name_widgets.js";
import { variableDimension } from "../front/trial_rows.js";
import { declined } from "./effect_bars.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Overview } from "../server/messages.js" */
/** @import { Importance, Leeway, LeewayEnd } from "./importance_messages.js" */

const MEANING = "How far each variable may move while all others stay, as the models predict it.";

/** @type {Record<string, {tone: string, text: (limit: string) => string}>} */
const CAUSES = {
  LEEWAY_CAUSE_LIMIT: { tone: "bad", text: (limit) => `then ${limit} breaks` },
  LEEWAY_CAUSE_RULE: { tone: "bad", text: (rule) => `then the rule ${rule} breaks` },
  LEEWAY_CAUSE_BOUND: { tone: "", text: () => "its bound" },
  LEEWAY_CAUSE_UNKNOWN: { tone: "warning", text: (limit) => `then ${limit} is uncertain` },
};

/**
 * A trial at a limit is very near to one end, and must not seem to lie on it or beyond it.
 * @type {(numbers: number[], digits: number) => number}
 */
function digitsToTellApart(numbers, digits) {
  const texts = new Set(numbers.map((number) => formatNumber(number, digits)));
  const isEnough = texts.size === new Set(numbers).size || digits >= MAX_DIGITS;
  return isEnough ? digits : digitsToTellApart(numbers, digits + 1);
}

/**
 * @param {Overview} overview
 * @param {Leeway} leeway
 */
function leewayRow(overview, { name, value, lower, upper }) {
  const { log, labels } = variableDimension(overview, name);
  /** @param {number} number An option's index, a bit or a spin. */
  const labelOf = (number) => labels[Math.max(number, 0)];
  const span = { lower: lower.value, upper: upper.value };
  const fewest = span.lower < span.upper ? digitsWithin(span, 5) : 5;
  const digits = digitsToTellApart([lower.value, value, upper.value], fewest);
  /** @param {LeewayEnd} end */
  function endCell(end) {
    const isBound = end.cause === "LEEWAY_CAUSE_BOUND";
    const text = formatNumber(end.value, isBound ? 12 : digits);
    const cause = CAUSES[end.cause]?.text(shortName(end.limit, 40));
    const reading = html("code", {}, labelOf(end.value) ?? text);
    return html("td", {}, reading, html("p", { class: "hint" }, cause));
  }
  const [from, at, to] = [lower.value, value, upper.value].map(log ? Math.log : Number);
  const x = from < to ? `${(100 * (at - from)) / (to - from)}%` : "50%";
  /** @type {(end: LeewayEnd, side: string) => SVGElement} */
  const stop = ({ cause }, side) =>
    svg("line", { class: `stop ${CAUSES[cause]?.tone}`, x1: side, x2: side, y1: 0, y2: "100%" });
  const gauge = svg(
    "svg",
    { "aria-hidden": "true" },
    svg("line", { x1: 0, x2: "100%", y1: "50%", y2: "50%" }),
    stop(lower, "0"),
    stop(upper, "100%"),
    svg("circle", { cx: x, cy: "50%", r: 4 }),
  );
  const now = labelOf(value) ?? formatNumber(value, digits);
  const middle = html("td", {}, html("code", {}, now), gauge);
  return html("tr", {}, nameCell(name), endCell(lower), middle, endCell(upper));
}

/**
 * The contents of the leeways' card. Empty if the session has no limits.
 * @param {Overview} overview
 * @param {Importance} importance
 * @returns {Child[]}
 */
export function leewayTable(overview, { leeways, leewayRefusal, trialId }) {
  const heading = html("h3", {}, trialId === "0" ? "Leeways" : `Leeways at trial ${trialId}`);
  if (leeways.length === 0) return leewayRefusal ? [heading, declined(leewayRefusal)] : [];
  const headings = ["Variable", "Down to", "Now", "Up to"].map((text) => html("th", {}, text));
  const table = html(
    "table",
    { class: "leeways", "aria-label": "Leeways" },
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...leeways.map((leeway) => leewayRow(overview, leeway))),
  );
  const meaning = html("p", { class: "hint" }, MEANING);
  return [heading, meaning, html("div", { class: "scroller" }, table)];
}
