// Reads and formats parameters' values, as the JSON gateway sends them.

import {
  digitsWithin,
  formatCount,
  formatExact,
  formatNumber,
  MISSING,
  MAX_DIGITS,
  shorten,
} from "./format.js";

/** @import { Numeric, Parameter, Spec, Value } from "../server/messages.js" */
/** @typedef {number | string | boolean | null} Scalar */

/**
 * @param {{data: string, size: number}} packed
 * @param {number} clear What a clear bit stands for.
 */
function unpack({ data, size }, clear) {
  const bytes = atob(data);
  return Array.from({ length: size }, (_, i) =>
    (bytes.charCodeAt(i >> 3) >> (i & 7)) & 1 ? 1 : clear,
  );
}

/**
 * The entry of a map by the user's names, if it has one. A name may be that of a property which
 * every object inherits, such as "constructor".
 * @template Entry
 * @param {Record<string, Entry>} map
 * @param {string} name
 */
export const entryOf = (map, name) => (Object.hasOwn(map, name) ? map[name] : undefined);

/** @param {Value} value */
export const isArray = (value) => Boolean(value.array ?? value.spins ?? value.bits);

/**
 * The elements of a value, row after row. A scalar has one element.
 * @param {Value} value
 * @returns {Scalar[]}
 */
export function elementsOf(value) {
  if (value.array) return value.array.values.map(Number);
  if (value.spins) return unpack(value.spins, -1);
  if (value.bits) return unpack(value.bits, 0);
  const number = value.real ?? value.integer;
  return [number === undefined ? (value.text ?? value.boolean ?? null) : Number(number)];
}

/**
 * The number of columns of a matrix, or zero for any other value.
 * @param {Value} value
 */
export const columnsOf = (value) => value.array?.shape[1] ?? 0;

/**
 * What follows the parameter's name in that of an element: "", "[3]" or "[0,2]".
 * @param {Value} value
 * @param {number} index
 */
export function subscript(value, index) {
  const columns = columnsOf(value);
  if (columns) return `[${Math.floor(index / columns)},${index % columns}]`;
  return isArray(value) ? `[${index}]` : "";
}

/**
 * Converts a value to plain JSON: a scalar, a list, or a list of rows.
 * @param {Value} value
 */
export function plainValue(value) {
  const elements = elementsOf(value);
  const columns = columnsOf(value);
  if (!columns) return isArray(value) ? elements : elements[0];
  const rows = { length: elements.length / columns };
  return Array.from(rows, (_, row) => elements.slice(row * columns, (row + 1) * columns));
}

/**
 * The entries of a map by parameter name, in the order of the space.
 * @param {Spec} spec
 * @param {Record<string, Value>} values
 * @returns {[string, Value][]}
 */
export const inOrder = (spec, values) =>
  spec.parameters.flatMap(({ name }) =>
    Object.hasOwn(values, name) ? [/** @type {[string, Value]} */ ([name, values[name]])] : [],
  );

/**
 * @param {Spec} spec
 * @param {Record<string, Value>} values
 */
export const plainPoint = (spec, values) =>
  Object.fromEntries(inOrder(spec, values).map(([name, value]) => [name, plainValue(value)]));

/** @param {Scalar | undefined} scalar */
export function formatScalar(scalar, digits = 6) {
  if (scalar === undefined) return MISSING;
  if (typeof scalar !== "number") return shorten(String(scalar), 200);
  return Number.isSafeInteger(scalar) ? String(scalar) : formatNumber(scalar, digits);
}

/**
 * Formats a value on one line, with up to `count` numbers or five times as many spins or bits.
 * @param {Value} value
 * @param {number} count
 */
export function formatValue(value, count, digits = 6) {
  const elements = elementsOf(value);
  if (!isArray(value)) return formatScalar(elements[0], digits);
  const first = elements.slice(0, value.array ? count : 5 * count);
  const symbols = value.spins ? "−+" : "01";
  const text = value.array
    ? first.map((element) => formatScalar(element, digits)).join(", ")
    : first.map((element) => symbols[Number(element === 1)]).join("");
  const size = columnsOf(value) ? value.array?.shape.join(" × ") : formatCount(elements.length);
  return first.length < elements.length ? `${text} … (${size})` : text;
}

/** @param {Parameter} parameter */
export const optionsOf = (parameter) => (parameter.choice ?? parameter.ordinal)?.options;

/** @param {Parameter} parameter */
export const isScalar = (parameter) =>
  Boolean(parameter.real ?? parameter.integer ?? optionsOf(parameter));

/**
 * The names of a variable's values, if it is an option, a spin or a bit. Empty otherwise.
 * @param {Parameter} parameter
 */
export function optionLabels(parameter) {
  if (parameter.spins) return ["−1", "+1"];
  if (parameter.bits) return ["0", "1"];
  return (optionsOf(parameter) ?? []).map((option) =>
    option.real === undefined ? formatScalar(elementsOf(option)[0]) : formatExact(option.real),
  );
}

/**
 * How many digits tell a parameter's values apart.
 * @param {Parameter} parameter
 * @param {number} digits The fewest digits to use.
 */
export function digitsOf(parameter, digits = 6) {
  const { real, vector } = parameter;
  if (optionsOf(parameter) || real?.values.length) return MAX_DIGITS;
  if (!vector) return real ? digitsWithin(real, digits) : digits;
  const bounded = { length: Math.max(vector.lower.length, vector.upper.length) };
  return Array.from(bounded, (_, i) => boundsOf(vector, i)).reduce(
    (most, bounds) => digitsWithin(bounds, most),
    digits,
  );
}

/**
 * The bounds of one element of a vector. A bound that is absent is NaN or infinite.
 * @param {{lower: Numeric[], upper: Numeric[]}} vector
 * @param {number} index
 */
export const boundsOf = ({ lower, upper }, index) => ({
  lower: Number(lower[index] ?? lower[0]),
  upper: Number(upper[index] ?? upper[0]),
});

/** @param {Parameter} parameter */
export const searchesLogarithm = ({ real, integer }) =>
  real ? real.log || real.series !== "SERIES_UNSPECIFIED" : Boolean(integer?.log);

/**
 * Finds the parameter of a variable such as "x[3]" or "m[0,2]", and gives a function that reads the
 * variable from a point. That gives undefined where the parameter is inactive.
 * @param {Spec} spec
 * @param {string} name
 */
export function variableOf(spec, name) {
  const named = (/** @type {string} */ text) => spec.parameters.find((each) => each.name === text);
  const whole = named(name);
  const parts = whole ? [name, name] : (name.match(/^(.*)\[(?:(\d+),)?(\d+)\]$/s) ?? []);
  const [, stem, row = "0", column = "0"] = parts;
  const parameter = /** @type {Parameter} */ (whole ?? named(stem));
  return {
    parameter,
    column: Number(column),
    /** @param {Record<string, Value>} params */
    read(params) {
      const value = entryOf(params, parameter.name);
      return value && elementsOf(value)[Number(row) * columnsOf(value) + Number(column)];
    },
  };
}
