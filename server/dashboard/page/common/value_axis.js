// The chart axis for the objective's values, which keeps outliers from flattening the plot.

import { axis, plottable } from "./charts.js";
import { html } from "./dom.js";
import { maximizes, objectiveOf } from "./goal.js";
import { shortName } from "./names.js";

/** @import { Numeric, Session } from "../server/messages.js" */

// The worst values are cut off if they would take this many times the room of the others, given
// enough others to judge by. Both numbers are display choices that were not tuned.
const OUTLIER_SPAN = 10;
const FEWEST_USUAL_VALUES = 20;

/**
 * Returns the worst value that the axis shows. It may leave out one penalty value, however
 * frequent, and the worst twentieth of the other values.
 * @param {number[]} values From the best to the worst.
 * @param {boolean} log
 */
export function worstShown(values, log) {
  const last = values.at(-1) ?? 0;
  const others = values.filter((value) => value !== last);
  if (others.length < FEWEST_USUAL_VALUES) return last;
  const [warp, unwarp] = log ? [Math.log, Math.exp] : [Number, Number];
  const [best, usual] = [others[0], others[Math.floor(0.95 * others.length)]].map(warp);
  const cut = usual !== best && (warp(last) - best) / (usual - best) > OUTLIER_SPAN;
  return cut ? unwarp(usual + 0.1 * (usual - best)) : last;
}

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
 * @property {number} worst The worst value that the axis shows.
 * @property {(value: number) => boolean} admits Whether the axis can show the value.
 */

/**
 * Makes the checkbox for a logarithmic axis. The values decide its state until the user clicks it.
 * @param {() => void} onChange
 */
export function logScaleControl(onChange) {
  const checkbox = html("input", { type: "checkbox" });
  const element = html("label", {}, checkbox, "Log scale");
  /** @type {boolean | undefined} */
  let userChoice;
  checkbox.addEventListener("change", () => {
    userChoice = checkbox.checked;
    onChange();
  });
  return {
    element,
    /**
     * Gives whether the axis is logarithmic, and shows that.
     * @param {boolean} isPossible
     * @param {boolean} isSuitable
     */
    choose(isPossible, isSuitable) {
      element.hidden = !isPossible;
      checkbox.checked = isPossible && (userChoice ?? isSuitable);
      return checkbox.checked;
    },
  };
}

/**
 * Makes the axis for the trials' values, with its checkbox.
 * @param {() => void} onChange
 */
export function valueAxisControl(onChange) {
  const { element, choose } = logScaleControl(onChange);

  /**
   * @param {{session: Session, sample: {values: Numeric[]}, improvements: {value: number}[]}} shown
   * @returns {ValueAxis}
   */
  function fit({ session, sample, improvements }) {
    const sign = maximizes(session.spec) ? -1 : 1;
    const values = [...sample.values.map(Number), ...improvements.map(({ value }) => value)]
      .filter(Number.isFinite)
      .sort((a, b) => sign * (a - b));
    const positive = values.length > 0 && values.every((value) => value > 0);
    const spansDecades = positive && suitsLogarithm([values[0], worstShown(values, true)]);
    const log = choose(positive, sign > 0 && spansDecades);

    const worst = plottable(worstShown(values, log), log);
    return {
      options: (title = shortName(objectiveOf(session.spec), 32)) => axis(title, { log }),
      place: (value) => (sign * value > sign * worst ? worst : plottable(value, log)),
      worst,
      admits: (value) => (log ? value > 0 : Number.isFinite(value)),
    };
  }

  return { element, fit };
}
