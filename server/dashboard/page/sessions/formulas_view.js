// The section that lists a session's rules, derived values and conditions, and says how each
// stands at the best point.

import { fill, html, section } from "../common/dom.js";
import { formulaCode, inactiveMark } from "../common/formulas.js";
import { formatMeasure, hasSeveralObjectives, limitsOf } from "../common/goal.js";
import { entryOf } from "../common/values.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Session } from "../server/messages.js" */
/** @typedef {[formula: Child[], standing: Child]} Row */

/**
 * @param {Session} session
 * @returns {Row[]}
 */
function ruleRows({ spec, limits }) {
  const rules = limits.filter(({ kind }) => kind === "LIMIT_KIND_RULE");
  const binding = new Set(rules.map(({ name }) => name));
  return spec.rules.map((rule) => [
    [formulaCode(rule)],
    binding.has(rule) && html("span", { class: "badge accent" }, "may bind"),
  ]);
}

/**
 * @param {Session} session
 * @returns {Row[]}
 */
function derivedRows({ spec, bestTrial }) {
  return Object.entries(spec.derived)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, formula]) => [
      [html("strong", {}, name), " = ", formulaCode(formula)],
      bestTrial && formatMeasure(entryOf(bestTrial.metrics, name), limitsOf(spec, name)),
    ]);
}

/**
 * @param {Session} session
 * @returns {Row[]}
 */
function conditionRows({ spec, bestTrial }) {
  return spec.parameters
    .filter(({ when }) => when)
    .map(({ name, when = "" }) => [
      [html("strong", {}, name), " when ", formulaCode(when)],
      bestTrial && (entryOf(bestTrial.params, name) ? "active" : inactiveMark()),
    ]);
}

/**
 * A card with a table of formulas, or nothing if there are no rows.
 * @param {string} title
 * @param {string} meaning
 * @param {Row[]} rows
 */
function formulaCard(title, meaning, rows) {
  const lines = rows.map(([formula, standing]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, ...formula),
      html("td", { class: "number" }, standing),
    ),
  );
  const table = html("table", { "aria-label": title }, html("tbody", {}, ...lines));
  return (
    rows.length > 0 &&
    html(
      "div",
      { class: "card" },
      html("div", {}, html("h3", {}, title), html("p", { class: "hint" }, meaning)),
      html("div", { class: "scroller" }, table),
    )
  );
}

/** @returns {import("./session_view.js").Part} */
export function formulasView() {
  const standing = html("p", { class: "muted" });
  const grid = html("div", { class: "grid formulas" });
  const element = section("Rules and formulas", standing, grid);
  return {
    element,
    update({ overview: { session } }) {
      const cards = [
        formulaCard("Rules", "No trial that breaks one is handed out.", ruleRows(session)),
        formulaCard("Derived values", "The server adds them to the metrics.", derivedRows(session)),
        formulaCard("Conditions", "Otherwise the parameter is inactive.", conditionRows(session)),
      ];
      element.hidden = !cards.some(Boolean);
      fill(grid, ...cards);
      standing.hidden = !session.bestTrial;
      const trial = hasSeveralObjectives(session.spec) ? "the front's first" : "the best";
      fill(standing, `Beside each is how it stands at ${trial} trial, ${session.bestTrial?.id}.`);
    },
    dispose() {},
  };
}
