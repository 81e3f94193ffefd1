// One axis of the parallel coordinates, on which the pointer or the keyboard sets a range.

import { fill, html, svg } from "../common/dom.js";
import { formatExact } from "../common/format.js";
import { shortName } from "../common/names.js";

/** @import { Scale } from "./parallel_scale.js" */
/** @import { Dimension } from "./trial_rows.js" */
/** @typedef {{lower: number, upper: number}} Range An end that is not set is infinite. */

/** @type {Range} */
const EVERYTHING = { lower: -Infinity, upper: Infinity };
// A press that moves less than this many pixels is a click, which clears the range.
const DRAG_PIXELS = 4;

/**
 * How many steps each key moves an end of the range by.
 * @type {Record<string, number>}
 */
const KEY_STEPS = {
  ArrowUp: 1,
  ArrowRight: 1,
  ArrowDown: -1,
  ArrowLeft: -1,
  PageUp: 5,
  PageDown: -5,
  Home: -Infinity,
  End: Infinity,
};

/** @param {number} position */
const heightOf = (position) => `${(100 * (1 - position)).toFixed(2)}%`;

/**
 * @param {() => void} onInput Called whenever the range changes.
 * @param {() => void} onChange Called when a drag or a key has ended.
 */
export function parallelAxis(onInput, onChange) {
  /** @type {Dimension} */
  let dimension;
  /** @type {Scale} */
  let scale;
  let range = EVERYTHING;
  /** @type {{startY: number, anchor: number, before: Range, moved: boolean} | undefined} */
  let drag;
  const name = html("p", { class: "axis-name" });
  const track = svg("svg", { class: "track" });
  const reading = html("p", { class: "axis-range" });

  const isSet = () => range.lower > -Infinity || range.upper < Infinity;

  /** @param {keyof Range} end */
  function formatEnd(end) {
    const { labels } = dimension;
    if (!Number.isFinite(range[end])) return "not set";
    if (labels.length === 0) return formatExact(range[end]);
    const index = end === "lower" ? Math.ceil(range.lower) : Math.floor(range.upper);
    return shortName(labels[index] ?? "none", 11);
  }

  /** @param {keyof Range} end */
  function handle(end) {
    const position = scale.positionOf(range[end]);
    const slider = {
      "data-key": end,
      class: "handle",
      y: heightOf(position),
      tabindex: 0,
      role: "slider",
      "aria-label": `${end === "lower" ? "Least" : "Greatest"} ${dimension.name}`,
      "aria-orientation": "vertical",
      "aria-valuenow": Math.round(100 * position),
      "aria-valuetext": formatEnd(end),
    };
    return svg("rect", slider);
  }

  /** @type {(style: string, bottom: number, top: number) => SVGElement} */
  const band = (style, bottom, top) =>
    svg("line", { class: style, x1: "50%", x2: "50%", y1: heightOf(bottom), y2: heightOf(top) });

  function draw() {
    const { limits = EVERYTHING, threshold } = dimension;
    const { positionOf, ticks } = scale;
    const level = threshold === undefined ? "" : heightOf(positionOf(threshold));
    const marks = svg(
      "g",
      { "aria-hidden": "true" },
      band("spine", 0, 1),
      limits.lower > -Infinity && band("broken", 0, positionOf(limits.lower)),
      limits.upper < Infinity && band("broken", positionOf(limits.upper), 1),
      level && svg("line", { class: "threshold", x1: 0, x2: "100%", y1: level, y2: level }),
      isSet() && band("brush", positionOf(range.lower), positionOf(range.upper)),
      ...ticks.map(({ value, text }) =>
        svg("text", { x: "50%", dx: 10, y: heightOf(positionOf(value)) }, text),
      ),
    );
    fill(track, marks, handle("upper"), handle("lower"));
    track.classList.toggle("set", isSet());
    fill(
      reading,
      range.lower > -Infinity && html("span", {}, `from ${formatEnd("lower")} `),
      range.upper < Infinity && html("span", {}, `to ${formatEnd("upper")}`),
    );
  }

  /** @param {Range} wanted */
  function setRange(wanted) {
    range = wanted;
    draw();
    onInput();
  }

  /**
   * The value for an end of the range. At an end of the axis it is infinite, so that outliers and
   * later trials beyond that end are within the range.
   * @param {number} position
   */
  function endAt(position) {
    const value = scale.valueAt(position);
    // Rounding may leave a step just short of the axis's end.
    const slack = scale.step / 4;
    if (position < slack) return -Infinity;
    return position > 1 - slack ? Infinity : value;
  }

  /** @param {number} clientY */
  function positionAt(clientY) {
    const { bottom, height } = track.getBoundingClientRect();
    return Math.min(Math.max((bottom - clientY) / height, 0), 1);
  }

  /** @param {Event} event */
  const endOf = ({ target }) =>
    /** @type {keyof Range | null} */ (/** @type {Element} */ (target).getAttribute("data-key"));

  track.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const held = isSet() && endOf(event);
    const fixed = held === "lower" ? range.upper : range.lower;
    const anchor = held ? fixed : endAt(positionAt(event.clientY));
    drag = { startY: event.clientY, anchor, before: range, moved: false };
    track.setPointerCapture(event.pointerId);
  });
  track.addEventListener("pointermove", ({ clientY }) => {
    if (!drag) return;
    drag.moved ||= Math.abs(clientY - drag.startY) >= DRAG_PIXELS;
    const ends = [drag.anchor, endAt(positionAt(clientY))];
    if (!drag.moved || ends[0] === ends[1]) return;
    setRange({ lower: Math.min(...ends), upper: Math.max(...ends) });
  });
  track.addEventListener("pointerup", () => {
    if (!drag) return;
    if (!drag.moved) setRange(EVERYTHING);
    drag = undefined;
    onChange();
  });
  // The browser has taken the touch for scrolling.
  track.addEventListener("pointercancel", () => {
    if (drag) setRange(drag.before);
    drag = undefined;
  });
  track.addEventListener("keydown", (event) => {
    const end = endOf(event);
    const clears = ["Escape", "Delete", "Backspace"].includes(event.key);
    if (!end || event.altKey || !(clears || Object.hasOwn(KEY_STEPS, event.key))) return;
    event.preventDefault();
    setRange(clears ? EVERYTHING : stepped(end, KEY_STEPS[event.key]));
    onChange();
  });

  /**
   * The range with one end moved. That end stays a step away from the other.
   * @param {keyof Range} end
   * @param {number} steps
   */
  function stepped(end, steps) {
    const [low, high] = [range.lower, range.upper].map(scale.positionOf);
    const move = steps * scale.step;
    return end === "lower"
      ? { ...range, lower: endAt(Math.max(Math.min(low + move, high - scale.step), 0)) }
      : { ...range, upper: endAt(Math.min(Math.max(high + move, low + scale.step), 1)) };
  }

  const element = html("div", { class: "axis", role: "group" }, name, track, reading);
  return {
    element,
    isSet,
    /** @param {number} value */
    admits: (value) => !isSet() || (value >= range.lower && value <= range.upper),
    clear() {
      range = EVERYTHING;
      draw();
    },
    /** @type {(dimension: Dimension, scale: Scale) => void} */
    show(currentDimension, currentScale) {
      [dimension, scale] = [currentDimension, currentScale];
      element.className = `axis of-${dimension.role}`;
      element.ariaLabel = `Axis of ${dimension.name}`;
      name.title = dimension.name;
      fill(name, shortName(dimension.name, 24));
      draw();
    },
  };
}
