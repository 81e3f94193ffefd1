// Draws the plane of the first two parameters, with its flows and critical points. A click or an
// arrow key moves the start of the flows.

import { fill, svg } from "../common/dom.js";
import { learnNames, shortName } from "../common/names.js";
import { backdrop } from "./explorer_backdrop.js";
import { criticalMark, lastWord, parameterNames } from "./explorer_marks.js";
import { PLANES } from "./explorer_settings.js";

/** @import { Member } from "../server/distribution_messages.js" */
/** @import { Settings } from "./explorer_settings.js" */
/** @import { Picture } from "./explorer_source.js" */

// In SVG units, the central square spans -HALF to HALF. The rest of the infinite plane is squeezed
// into the margin around it.
const HALF = 150;
const MARGIN = 44;
const EDGE = HALF + MARGIN;
const VIEW_BOX = `${-EDGE - 44} ${-EDGE - 10} ${2 * EDGE + 56} ${2 * EDGE + 52}`;
const SHORTEST_WITH_ARROW = 40;
const KEY_STEP = 0.05;
/** @type {Record<string, number[]>} */
const KEY_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
};
const TICKS = { expectation: [0.5, 1, 2, Infinity], natural: [1, 2, 3, 6, Infinity] };

/**
 * Converts a coordinate to SVG units: linearly within the square, and by 1/x in the margin.
 * @param {number} coordinate
 * @param {Settings["parameters"]} parameters
 */
function offsetOf(coordinate, parameters) {
  const size = Math.abs(coordinate) / PLANES[parameters].reach;
  const offset = size <= 1 ? HALF * size : EDGE - MARGIN / size;
  return Number((Math.sign(coordinate) * offset).toFixed(2));
}

/**
 * @param {number[]} point
 * @param {Settings["parameters"]} parameters
 */
const positionOf = ([x, y], parameters) => [offsetOf(x, parameters), -offsetOf(y, parameters)];

/** @param {number} half */
const square = (half) => ({ x: -half, y: -half, width: 2 * half, height: 2 * half });

/** @param {Picture} picture */
function axes(picture) {
  const { parameters } = picture.settings;
  const ticks = [0, ...TICKS[parameters].flatMap((tick) => [-tick, tick])].flatMap((tick) => {
    const at = offsetOf(tick, parameters);
    const label = String(tick).replace("Infinity", "∞").replace("-", "−");
    const kind = parameters === "expectation" && Math.abs(tick) === 1 ? "side" : "rule";
    return [
      svg("path", { class: kind, d: `M${at} ${-EDGE}V${EDGE}M${-EDGE} ${at}H${EDGE}` }),
      svg("text", { x: at, y: EDGE + 18 }, label),
      svg("text", { class: "end", x: -EDGE - 9, y: 4 - at }, label),
    ];
  });
  const names = parameterNames(picture);
  learnNames(names);
  const [across, up] = names.map((name) => shortName(name, 40));
  return [
    ...ticks,
    svg("text", { class: "name", y: EDGE + 37 }, across),
    svg("text", { class: "name", y: -EDGE - 33, transform: "rotate(-90)" }, up),
  ];
}

/**
 * An arrowhead halfway along a line, if there is room.
 * @param {number[][]} line
 */
function arrowhead(line) {
  const steps = line.slice(1).map(([x, y], i) => [x - line[i][0], y - line[i][1]]);
  const whole = steps.reduce((sum, step) => sum + Math.hypot(...step), 0);
  let remaining = whole < SHORTEST_WITH_ARROW ? Infinity : whole / 2;
  for (const [i, [dx, dy]] of steps.entries()) {
    const length = Math.hypot(dx, dy);
    if (length > remaining) {
      const angle = (Math.atan2(dy, dx) * 180) / Math.PI;
      const transform = `translate(${line[i]}) rotate(${angle}) translate(${remaining})`;
      return svg("path", { class: "arrow", d: "M-4-3.5L1 0-4 3.5", transform });
    }
    remaining -= length;
  }
  return undefined;
}

/**
 * @param {Member[]} points
 * @param {string} kind
 * @param {Settings["parameters"]} parameters
 */
function flowLine(points, kind, parameters) {
  const line = points.map((point) => positionOf(point[parameters], parameters));
  const curve = svg("polyline", { points: line.join(" ") });
  return svg("g", { class: `flow ${kind}` }, curve, arrowhead(line));
}

/** @param {Picture} picture */
function criticalMarks({ settings: { parameters }, statistics, criticalPoints }) {
  return criticalPoints.map(({ expectation, natural, place, type }) => {
    // With a third parameter, a vertex lies in no one direction of the first two.
    const atInfinity = place === "PLACE_VERTEX" && statistics.length === 2;
    const inNatural = atInfinity ? expectation.map((sign) => sign * Infinity) : natural;
    const point = parameters === "natural" ? inNatural : expectation;
    return point && criticalMark(lastWord(type), positionOf(point, parameters));
  });
}

/**
 * Whether the plane is shaded by the expected value.
 * @param {Picture} picture
 */
export const isShaded = ({ settings, statistics }) =>
  settings.parameters === "expectation" && statistics.length === 2;

/**
 * @param {() => Settings} current
 * @param {(start: number[]) => void} moveStart
 */
export function planeView(current, moveStart) {
  const shading = svg("image", square(HALF));
  const layers = svg("g");
  const element = svg(
    "svg",
    {
      class: "plane",
      viewBox: VIEW_BOX,
      tabindex: 0,
      role: "application",
      "aria-label": "The plane of flows. The arrow keys move the start.",
    },
    svg("rect", { class: "beyond", ...square(EDGE) }),
    svg("rect", { class: "square", ...square(HALF) }),
    shading,
    layers,
  );
  let shaded = "";
  const reach = () => PLANES[current().parameters].reach;

  /** @param {MouseEvent} event */
  function point(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      element.getScreenCTM()?.inverse(),
    );
    moveStart([x, -y].map((offset) => Number(((offset / HALF) * reach()).toFixed(2))));
  }

  element.addEventListener("click", point);
  element.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) point(event);
  });
  element.addEventListener("keydown", (event) => {
    const direction = KEY_DIRECTIONS[event.key];
    if (!direction || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveStart(current().start.map((at, i) => at + direction[i] * KEY_STEP * reach()));
  });

  return {
    element,
    /** @param {Picture} picture */
    draw(picture) {
      const { parameters, start, direction } = picture.settings;
      const vertices = picture.criticalPoints.filter(({ place }) => place === "PLACE_VERTEX");
      const landscape = JSON.stringify([vertices, direction]);
      shading.toggleAttribute("hidden", !isShaded(picture));
      if (isShaded(picture) && landscape !== shaded) {
        shading.setAttribute("href", backdrop(vertices, direction === "maximize"));
        shaded = landscape;
      }
      const [cx, cy] = positionOf(start, parameters);
      const portrait = picture.portrait ?? [];
      const flows = picture.flows.map(({ points, gradient }) =>
        flowLine(points, lastWord(gradient), parameters),
      );
      fill(
        layers,
        svg("g", {}, ...axes(picture)),
        svg("g", {}, ...portrait.map((points) => flowLine(points, "portrait", parameters))),
        svg("g", {}, ...flows),
        svg("g", {}, ...criticalMarks(picture)),
        svg("circle", { class: "start", cx, cy, r: 4.5 }),
      );
    },
  };
}
