// The tables and the legend that go with the explorer's picture.

import { html } from "../common/dom.js";
import { formatNumber } from "../common/format.js";
import { KINDS, criticalSymbol, flowSymbol, lastWord, parameterNames } from "./explorer_marks.js";
import { isShaded } from "./explorer_plane.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Picture } from "./explorer_source.js" */

/** @type {Record<string, string>} */
const ENDINGS = {
  converged: "at rest",
  boundary: "at the boundary",
  unfinished: "at the limit on steps",
};

/** @param {number} number */
const short = (number) => formatNumber(number, 4);

/** @param {number[]} point */
const pointText = (point) => `(${point.map((at) => short(Number(at.toFixed(4)))).join(", ")})`;

/** @param {{real: number, imaginary: number}[]} eigenvalues */
function eigenvalueText(eigenvalues) {
  const texts = eigenvalues.map(({ real, imaginary }) => {
    if (imaginary === 0) return short(real);
    return `${real === 0 ? "" : short(real)}±${short(Math.abs(imaginary))}i`;
  });
  return texts.filter((_, i) => eigenvalues[i].imaginary >= 0).join(", ");
}

/**
 * @param {string} name
 * @param {string[]} headings
 * @param {Child[][][]} rows
 */
function table(name, headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map((cells) => html("tr", {}, ...cells.map((cell) => html("td", {}, ...cell))));
  const whole = html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
  return html("div", { class: "scroller", role: "region", "aria-label": name, tabindex: 0 }, whole);
}

/** @param {Picture} picture */
export function flowTable(picture) {
  const { start, optimum, flows, settings } = picture;
  const rows = flows.map(({ gradient, points, end }) => {
    const { expectation, value } = points[points.length - 1];
    // Rounding error and the last stretch to a vertex would show as digits.
    const rounded = Math.abs(value) < 1e-5 * Math.abs(start.value - optimum) ? 0 : value;
    const kind = lastWord(gradient);
    const ending = ENDINGS[lastWord(end)];
    return [[flowSymbol(kind), kind], [pointText(expectation)], [short(rounded)], [ending]];
  });
  const best = settings.direction === "maximize" ? "maximum" : "minimum";
  const summary =
    `From η = ${pointText(start.expectation)}, θ = ${pointText(start.natural)}, ` +
    `of value ${short(start.value)}. The ${best} is ${short(optimum)}.`;
  return [
    html("p", { class: "hint" }, summary),
    table("Ends of the flows", ["Gradient", "Ends at η", "Value", "Stops"], rows),
  ];
}

/** @param {Picture} picture */
export function criticalTable(picture) {
  // Sorted by position, so that a point keeps its row while the slider moves.
  const points = picture.criticalPoints.toSorted(
    (a, b) =>
      Number(b.place === "PLACE_VERTEX") - Number(a.place === "PLACE_VERTEX") ||
      b.expectation[0] - a.expectation[0] ||
      b.expectation[1] - a.expectation[1],
  );
  const rows = points.map(({ type, expectation, place, value, eigenvalues }) => [
    [criticalSymbol(lastWord(type)), lastWord(type)],
    [pointText(expectation)],
    [lastWord(place)],
    [short(value)],
    [eigenvalueText(eigenvalues)],
  ]);
  const names = parameterNames(picture, "expectation").join(", ");
  const hint = `The natural flow stands still at these ${names}; stable vertices are local optima.`;
  const degenerate = points.some(({ type }) => lastWord(type) === "degenerate");
  const caveat = "Beside a degenerate point, a whole line may stand still that is not listed.";
  return [
    html("p", { class: "hint" }, hint),
    table("Critical points", ["Kind", "η", "Place", "Value", "Eigenvalues"], rows),
    degenerate && html("p", { class: "hint" }, caveat),
  ];
}

/** @param {Picture} picture */
export function legend(picture) {
  /** @param {Child[]} children */
  const item = (...children) => html("li", {}, ...children);
  const meanings = [
    "Click a start, or move it with the arrow keys.",
    isShaded(picture) && "The greener, the better the expected value.",
    picture.statistics.length > 2 && "The third parameter is not drawn.",
    picture.settings.parameters === "natural"
      ? "The margin is squeezed: the vertices lie at infinity."
      : "The margin is squeezed, and its points are no distributions.",
  ];
  return [
    html(
      "ul",
      { class: "legend", "aria-label": "Legend" },
      item(flowSymbol("natural"), "natural gradient"),
      item(flowSymbol("vanilla"), "vanilla gradient"),
      item(flowSymbol("portrait"), "other natural flows"),
      ...Object.entries(KINDS).map(([kind, { meaning }]) =>
        item(criticalSymbol(kind), `${kind}: ${meaning}`),
      ),
    ),
    html("p", { class: "hint" }, meanings.filter(Boolean).join(" ")),
  ];
}
