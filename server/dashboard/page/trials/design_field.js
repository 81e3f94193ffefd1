// The field for one parameter in the form that adds a design.

import { fill, html } from "../common/dom.js";
import { counted, formatExact } from "../common/format.js";
import { briefFormula } from "../common/formulas.js";
import { formatPercent } from "../common/shares.js";
import { TypingError } from "../common/typed_numbers.js";
import { editableText, isMatrix, parseValue } from "../common/typed_values.js";
import { columnsOf, elementsOf, optionLabels, optionsOf } from "../common/values.js";
import { mixtureCell } from "./point_tables.js";

/** @import { Parameter, Value } from "../server/messages.js" */

const MAX_LINES = 6;

/** @param {Parameter} parameter */
function hintOf(parameter) {
  const { real, integer, vector, mixture, spins, bits } = parameter;
  const range = real ?? integer;
  if (range) {
    const bounds = `${formatExact(range.lower)} to ${formatExact(range.upper)}`;
    const step = real?.step ? ` in steps of ${formatExact(real.step)}` : "";
    return integer ? `A whole number from ${bounds}.` : `From ${bounds}${step}.`;
  }
  if (optionsOf(parameter)) return "";
  if (mixture) {
    const shares = counted(mixture.size, "share");
    return `${shares} that sum to 1, separated by spaces. Write each as 0.25 or as 25%.`;
  }
  if (isMatrix(parameter)) return "One row on each line, with spaces between the numbers.";
  const size = (vector ?? spins ?? bits)?.size;
  const each = spins ? ", each -1 or 1" : bits ? ", each 0 or 1" : "";
  return `${size ? counted(size, "number") : "Numbers"}${each}, separated by spaces.`;
}

/**
 * @param {Parameter} parameter
 * @param {Value[]} options
 * @param {Value | undefined} value
 */
function optionControl(parameter, options, value) {
  const entries = optionLabels(parameter).map((label) => html("option", {}, label));
  // The entry for no value comes last, where `options` has nothing.
  if (parameter.when) entries.push(html("option", {}, "(no value)"));
  const control = html("select", {}, ...entries);
  const chosen = value && elementsOf(value)[0];
  const position = options.findIndex((option) => elementsOf(option)[0] === chosen);
  control.selectedIndex = position < 0 && parameter.when ? options.length : Math.max(position, 0);
  return { control, read: () => options.at(control.selectedIndex) };
}

/**
 * @param {Parameter} parameter
 * @param {Value | undefined} value
 */
function textControl(parameter, value) {
  const attributes = { autocomplete: "off", spellcheck: "false" };
  const matrixRows = value && columnsOf(value) ? elementsOf(value).length / columnsOf(value) : 0;
  const control =
    parameter.real || parameter.integer
      ? html("input", attributes)
      : html("textarea", { ...attributes, rows: Math.min(matrixRows + 2, MAX_LINES) });
  control.value = value ? editableText(value) : "";
  const isLeftOut = () => parameter.when && control.value.trim() === "";
  return { control, read: () => (isLeftOut() ? undefined : parseValue(parameter, control.value)) };
}

/**
 * Draws a mixture as it is typed, and says what its shares add up to.
 * @param {HTMLElement} control
 * @param {() => Value | undefined} read
 */
function mixturePreview(control, read) {
  const element = html("div", { class: "hint" });
  function draw() {
    fill(element);
    try {
      const value = read();
      const shares = value ? elementsOf(value).map(Number) : [];
      if (!value || shares.some((share) => share < 0)) return;
      const sum = shares.reduce((total, share) => total + share, 0);
      // Rounding hides the error of the addition itself.
      fill(element, mixtureCell(value), `Together: ${formatPercent(sum.toPrecision(10))}`);
    } catch (error) {
      // Half-typed text is normal. It is explained when the form is sent.
      if (!(error instanceof TypingError)) throw error;
    }
  }
  control.addEventListener("input", draw);
  draw();
  return element;
}

/** @param {string} when */
const conditionHint = (when) =>
  html("p", { class: "hint" }, "Needed only when ", briefFormula(when), ", and otherwise ignored.");

/**
 * @param {Parameter} parameter
 * @param {Value | undefined} value What the field starts with.
 */
export function designField(parameter, value) {
  const options = optionsOf(parameter);
  const { control, read } = options
    ? optionControl(parameter, options, value)
    : textControl(parameter, value);
  control.ariaLabel = parameter.name;
  const problem = html("p", { class: "notice bad", role: "alert" });
  const hint = hintOf(parameter);
  const element = html(
    "div",
    { class: "entry" },
    html("label", { class: "field" }, parameter.name, control),
    hint && html("p", { class: "hint" }, hint),
    parameter.when && conditionHint(parameter.when),
    parameter.mixture && mixturePreview(control, read),
    problem,
  );
  return {
    name: parameter.name,
    element,
    /** Gives the value, or undefined if a conditional field is empty. Throws a TypingError. */
    read,
    focus: () => control.focus(),
    /** @param {string} text Empty: the field has no problem. */
    showProblem(text) {
      fill(problem, text);
      control.ariaInvalid = text ? "true" : null;
    },
  };
}
