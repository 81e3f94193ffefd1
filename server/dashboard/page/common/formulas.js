// Shows the user's formulas. They are only ever text here: the server alone parses and judges them.

import { html } from "./dom.js";
import { shorten } from "./format.js";

/** @import { Spec } from "../server/messages.js" */

// Beside a value, a formula is cut to this length. The section of formulas has them in full.
const BRIEF_LENGTH = 120;

/**
 * The formula of a derived value. Empty for any other metric.
 * @param {Spec} spec
 * @param {string} metric
 */
export const formulaOf = ({ derived }, metric) =>
  Object.hasOwn(derived, metric) ? derived[metric] : "";

/** @param {string} formula */
export const formulaCode = (formula) => html("code", { class: "formula" }, formula);

/** @param {string} formula */
export const briefFormula = (formula) => formulaCode(shorten(formula, BRIEF_LENGTH));

/**
 * The mark after the name of a derived value, or nothing if `formula` is empty.
 * @param {string} formula
 */
export const derivedMark = (formula) =>
  formula !== "" &&
  html(
    "span",
    { class: "derived", role: "img", "aria-label": "derived", title: `Derived: ${formula}` },
    "ƒ",
  );

/** Stands in place of the value of a parameter whose condition does not hold. */
export const inactiveMark = () => html("span", { class: "inactive" }, "inactive");
