// Writes a parameter's value as text for a person to edit, and reads the edited text back.

import { parseInteger, parseReal, parseShare, TypingError } from "./typed_numbers.js";
import { columnsOf, elementsOf, plainValue } from "./values.js";

/** @import { Parameter, Value } from "../server/messages.js" */

const MATRIX_KINDS = ["rotation", "rigidMotion", "spd", "fixedRank", "stiefel", "grassmann"];

/** @param {Parameter} parameter */
export const isMatrix = (parameter) => MATRIX_KINDS.some((kind) => kind in parameter);

/**
 * A number, a vector or a matrix with every digit, so that an unedited text gives the same value.
 * @param {Value} value
 */
export function editableText(value) {
  const rows = columnsOf(value) ? plainValue(value) : [elementsOf(value)];
  return /** @type {number[][]} */ (rows).map((row) => row.join(", ")).join("\n");
}

/**
 * Parses lines of numbers, or a JSON list. Outside brackets a comma separates numbers only if a
 * space follows it, so that "0,5" is refused and not read as two numbers.
 * @param {string} text
 * @param {(word: string) => number} parseNumber
 */
function parseRows(text, parseNumber) {
  const lines = text.trim().startsWith("[")
    ? text.replace(/[\s[,]+/g, " ").split("]")
    : text.split("\n");
  return lines
    .map((line) => line.split(/,?\s+|,$/).filter(Boolean))
    .filter((words) => words.length > 0)
    .map((words) => words.map(parseNumber));
}

/**
 * Throws a TypingError. Whether the value lies in the space is for the server to say.
 * @param {Parameter} parameter Of any kind that has no options.
 * @param {string} text
 * @returns {Value}
 */
export function parseValue(parameter, text) {
  if (text.trim() === "") throw new TypingError("A value is required.");
  if (parameter.real) return { real: parseReal(text) };
  if (parameter.integer) return { integer: String(parseInteger(text)) };
  const rows = parameter.mixture
    ? parseRows(text.replaceAll(" %", "%"), parseShare)
    : parseRows(text, parseReal);
  const values = rows.flat();
  if (!isMatrix(parameter) || rows.length <= 1) return { array: { values, shape: [] } };
  if (rows.some((row) => row.length !== rows[0].length)) {
    throw new TypingError("The rows differ in length.");
  }
  return { array: { values, shape: [rows.length, rows[0].length] } };
}
