// The axis of the objective's values.

import { axis } from "./charts.js";
import { html } from "./dom.js";
import { shorten } from "./format.js";
import { maximizes, objectiveOf } from "./goal.js";

/** @import { Overview } from "./messages.js" */

// On a linear axis, the worst twentieth is cut off if it would take this many times the room of
// the others, as a penalty does.
const OUTLIER_SPAN = 10;

/**
 * Whether a logarithmic axis shows more of these numbers than a linear one.
 * @param {number[]} numbers
 */
export function suitsLogarithm(numbers) {
  const least = Math.min(...numbers);
  return least > 0 && Math.max(...numbers) > 100 * least;
}

/**
 * @typedef {object} ValueAxis
 * @property {(title?: string) => object} options For Chart.js.
 * @property {(value: number) => number} place Moves an outlier to `worst`.
 * @property {number} worst
 * @property {(value: number) => boolean} admits
 */

/**
 * A checkbox for a logarithmic axis, which follows the values until the reader has used it.
 * @param {() => void} onChange
 */
export function valueAxisControl(onChange) {
  const checkbox = html("input", { type: "checkbox" });
  const element = html("label", {}, checkbox, "Log scale");
  /** @type {boolean | undefined} */
  let wish;
  checkbox.addEventListener("change", () => {
    wish = checkbox.checked;
    onChange();
  });

  /**
   * @param {Overview} overview
   * @returns {ValueAxis}
   */
  function fit({ session, sample, improvements }) {
    const sign = maximizes(session.spec) ? -1 : 1;
    const values = [...sample.values.map(Number), ...improvements.map(({ value }) => value)]
      .filter(Number.isFinite)
      .sort((a, b) => sign * (a - b));
    const positive = values.length > 0 && values.every((value) => value > 0);
    const log = positive && (wish ?? (sign > 0 && suitsLogarithm(values)));
    checkbox.checked = log;
    element.hidden = !positive;

    const [best = 0, last = 0] = [values[0], values.at(-1)];
    const usual = values[Math.floor(0.95 * values.length)] ?? 0;
    const cut = !log && usual !== best && (last - best) / (usual - best) > OUTLIER_SPAN;
    const worst = cut ? usual + 0.1 * (usual - best) : last;
    return {
      options: (title = shorten(objectiveOf(session.spec), 32)) => axis(title, { log }),
      place: (value) => (sign * value > sign * worst ? worst : value),
      worst,
      admits: (value) => (log ? value > 0 : Number.isFinite(value)),
    };
  }

  return { element, fit };
}
