// The field for one parameter in the form that adds a design.

import { fill, html } from "../common/dom.js";
import { counted, formatExact } from "../common/format.js";
import { editableText, isMatrix, parseValue } from "../common/typed_values.js";
import { columnsOf, elementsOf, optionLabels, optionsOf } from "../common/values.js";

/** @import { Parameter, Value } from "../server/messages.js" */

const MAX_LINES = 6;

/** @param {Parameter} parameter */
function hintOf(parameter) {
  const { real, integer, vector, spins, bits } = parameter;
  const range = real ?? integer;
  if (range) {
    const bounds = `${formatExact(range.lower)} to ${formatExact(range.upper)}`;
    const step = real?.step ? ` in steps of ${formatExact(real.step)}` : "";
    return integer ? `A whole number from ${bounds}.` : `From ${bounds}${step}.`;
  }
  if (optionsOf(parameter)) return "";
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
  const control = html("select", {}, ...entries);
  const chosen = elementsOf(value ?? options[0])[0];
  control.selectedIndex = options.findIndex((option) => elementsOf(option)[0] === chosen);
  return { control, read: () => options[control.selectedIndex] };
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
  return { control, read: () => parseValue(parameter, control.value) };
}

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
    problem,
  );
  return {
    name: parameter.name,
    element,
    /** Gives the value, or throws a TypingError. */
    read,
    focus: () => control.focus(),
    /** @param {string} text Empty: the field has no problem. */
    showProblem(text) {
      fill(problem, text);
      control.ariaInvalid = text ? "true" : null;
    },
  };
}
