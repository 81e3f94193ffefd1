// The panel that draws a learned model as a graph: variables are nodes, and terms join them.

import { fill, html, svg } from "../common/dom.js";
import { counted, formatCount, formatNumber } from "../common/format.js";
import { shortName } from "../common/names.js";
import { panel } from "./distribution_panel.js";
import { steadyLayout } from "./interaction_layout.js";

/** @import { Polynomial, Term } from "../server/distribution_messages.js" */
/** @import { Layout } from "./interaction_layout.js" */

const MAX_TERMS = 400;
const MAX_VARIABLES = 200;
// In pixels: the graph's greatest height, its longest edge, and the shortest edge that leaves room
// for names.
const TALLEST = 560;
const LONGEST_UNIT = 150;
const NAMED_UNIT = 38;

/**
 * The polynomial's terms without the constant, the strongest first.
 * @param {Polynomial} polynomial
 */
export const termsByStrength = ({ terms }) =>
  terms
    .filter(({ variables }) => variables.length > 0)
    .map((term) => ({ term, size: Math.fround(Math.abs(term.coefficient)) }))
    .sort((a, b) => b.size - a.size || b.term.variables.length - a.term.variables.length)
    .map(({ term }) => term);

/**
 * The strongest terms that fit the limits, and their variables in the model's order.
 * @param {Polynomial} polynomial
 */
function drawnPart(polynomial) {
  const all = termsByStrength(polynomial);
  const used = new Set();
  const terms = [];
  for (const term of all.slice(0, MAX_TERMS)) {
    const added = term.variables.filter((name) => !used.has(name));
    if (used.size + added.length > MAX_VARIABLES) break;
    added.forEach((name) => used.add(name));
    terms.push(term);
  }
  const variables = polynomial.variables.map(({ name }) => name).filter((name) => used.has(name));
  return { variables, terms, termCount: all.length };
}

/** @param {Term} term */
const signOf = ({ coefficient }) => (coefficient > 0 ? "positive" : "negative");

/** @param {Term} term */
const titleOf = ({ variables, coefficient }) =>
  svg("title", {}, `${formatNumber(coefficient, 4)} ${variables.join(" ")}`);

/**
 * Draws a term: a line for two variables, or spokes from a square for more.
 * @param {Term} term
 * @param {number[][]} ends
 * @param {number} strength From 0 to 1.
 * @param {number} radius Of a node.
 * @param {number} faintest The opacity at no strength.
 */
function termShape(term, ends, strength, radius, faintest) {
  const look = {
    class: `term ${signOf(term)}`,
    "stroke-width": (0.8 + 0.4 * radius * strength).toFixed(2),
    opacity: (faintest + (0.95 - faintest) * strength).toFixed(2),
  };
  if (ends.length === 2) {
    return svg("g", look, titleOf(term), svg("path", { d: `M${ends.join("L")}` }));
  }
  const [x, y] = [0, 1].map((i) => ends.reduce((sum, end) => sum + end[i], 0) / ends.length);
  const spokes = svg("path", { d: ends.map((end) => `M${x},${y}L${end}`).join("") });
  const side = 1.1 * radius;
  const hub = svg("rect", { x: x - side / 2, y: y - side / 2, width: side, height: side });
  return svg("g", look, titleOf(term), spokes, hub);
}

/**
 * @param {Term[]} terms The strongest first.
 * @param {Layout} layout
 * @param {number} room The available width in pixels.
 */
function drawing(terms, { positions, width, height }, room) {
  const unit = Math.min(room / width, TALLEST / height, LONGEST_UNIT);
  const radius = Math.max(3, Math.min(unit / 7, 10));
  /** @param {string} name */
  const at = (name) => {
    const { x, y } = positions.get(name) ?? { x: 0, y: 0 };
    return [x, y].map((coordinate) => Math.round(coordinate * unit));
  };
  /** @param {Term} term */
  const strength = (term) => Math.abs(term.coefficient / terms[0].coefficient);
  // In a dense graph the weak terms would hide the strong.
  const faintest = Math.min(0.35, positions.size / terms.length);
  const termShapes = terms
    .filter(({ variables }) => variables.length > 1)
    .reverse()
    .map((term) => termShape(term, term.variables.map(at), strength(term), radius, faintest));
  const nodes = [...positions.keys()].map((name) => {
    const own = terms.find(({ variables }) => variables.length === 1 && variables[0] === name);
    const core = own && { class: `term ${signOf(own)}`, r: radius * (0.3 + 0.7 * strength(own)) };
    return svg(
      "g",
      { class: "variable", transform: `translate(${at(name)})` },
      own ? titleOf(own) : svg("title", {}, name),
      svg("circle", { class: "ring", r: radius }),
      core && svg("circle", core),
      unit >= NAMED_UNIT && svg("text", { y: radius + 12 }, shortName(name, Math.floor(unit / 6))),
    );
  });
  const size = { width: Math.floor(width * unit), height: Math.ceil(height * unit) };
  const description = `${counted(terms.length, "term")} on ${counted(nodes.length, "variable")}`;
  return svg("svg", { ...size, role: "img", "aria-label": description }, ...termShapes, ...nodes);
}

export function graphPanel() {
  const frame = html("div", { class: "graph" });
  const legend = html(
    "p",
    { class: "row hint" },
    html("span", { class: "keyed positive" }, "positive (solid)"),
    html("span", { class: "keyed negative" }, "negative (dashed)"),
  );
  const layOut = steadyLayout();
  let [laidOut, room] = ["", 0];
  let redraw = () => {};
  const resizing = new ResizeObserver(() => {
    if (frame.clientWidth === room) return;
    room = frame.clientWidth;
    // Drawing changes the height, which a ResizeObserver's callback must not do itself.
    requestAnimationFrame(() => redraw());
  });
  resizing.observe(frame);

  return panel(
    "Interactions",
    [frame, legend],
    ({ distribution: { model } }, reveal) => {
      if (!model) return;
      const { variables, terms, termCount } = drawnPart(model.polynomial);
      if (terms.length === 0) return;
      const limit = ` The strongest ${terms.length} of ${formatCount(termCount)} terms.`;
      reveal(
        "Terms of one variable fill its circle, those of two are lines, and those of more meet " +
          `in a square. The thicker, the stronger.${terms.length < termCount ? limit : ""}`,
      );
      const key = JSON.stringify(terms);
      if (key === laidOut) return;
      laidOut = key;
      const layout = layOut(variables, terms.map((term) => term.variables));
      redraw = () => void (room > 0 && fill(frame, drawing(terms, layout, room)));
      redraw();
    },
    () => resizing.disconnect(),
  );
}
