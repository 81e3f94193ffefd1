// The section of parallel coordinates: a line for each trial through its objectives, its limited
// metrics and its variables. Ranges on the axes select trials.

import { fill, html, svg, toolSection } from "../common/dom.js";
import { counted, formatCount } from "../common/format.js";
import { formatLimits, fullResultsOf, maximizes, stoppedEarlyOf } from "../common/goal.js";
import { button, enable } from "../common/widgets.js";
import { sampleRemark } from "../trials/sample_plots.js";
import { designCard } from "./design_card.js";
import { chooseButton } from "./front_table.js";
import { parallelAxis } from "./parallel_axis.js";
import { scaleOf } from "./parallel_scale.js";
import { allDimensions, isLeader, kindKeys, trialRows } from "./trial_rows.js";

/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Row } from "./trial_rows.js" */
/** @typedef {Row & {positions: number[]}} Line Its position on each axis, or NaN. */

const USAGE =
  "Drag along an axis to select a range, and click the axis to clear it. " +
  "Or move the ends of a range with the arrow keys. Click a line for its design.";
const MAX_LISTED = 12;
// More members than this would merge into one area, so their lines are fainter. Not tuned.
const MAX_STRONG_LINES = 100;
// A click reaches a line this many pixels above or below it.
const REACH = 12;

/**
 * The path of a line, in which axis i is at x = i + 0.5. It has a gap at a missing value.
 * @param {Line} line
 */
const pathOf = ({ positions }) =>
  positions
    .map((position, i) => {
      if (Number.isNaN(position)) return "";
      const y = (1 - position).toFixed(4);
      if (Number.isFinite(positions[i - 1])) return `L${i + 0.5} ${y}`;
      // A short dash shows a value that has no neighbour.
      return Number.isFinite(positions[i + 1]) ? `M${i + 0.5} ${y}` : `M${i + 0.45} ${y}h0.1`;
    })
    .join("");

/**
 * @param {import("./selection.js").Selection} selection
 * @param {import("./design_card.js").TrialLoader} loadTrial
 * @returns {import("../sessions/session_view.js").Part}
 */
export function parallelView(selection, loadTrial) {
  /** @type {Snapshot} */
  let snapshot;
  /** @type {Line[]} */
  let lines = [];
  /** @type {Map<string, ReturnType<typeof parallelAxis>>} In the order of the dimensions. */
  let axes = new Map();
  // The design is shown here only if it was chosen here, since the front has its own card.
  let pickedId = "";

  const paths = svg("g");
  const chosenPath = svg("g");
  const drawing = svg("svg", { preserveAspectRatio: "none" }, paths, chosenPath);
  const area = html("div", { class: "lines", "aria-hidden": "true" }, drawing);
  const row = html("div", { class: "axes" });
  const count = html("span", { role: "status" });
  const listed = html("span", { class: "row" });
  const clear = button("Clear ranges", () => {
    for (const axis of axes.values()) axis.clear();
    showSelected();
    share();
  });
  const design = designCard(
    loadTrial,
    button("Deselect", () => {
      selection.choose("");
      clear.focus();
    }),
  );
  const legend = html("div", { class: "row hint" });
  const remarks = html("p", { class: "hint" });
  const card = html(
    "div",
    { class: "card" },
    html("div", { class: "scroller" }, html("div", { class: "parallel" }, area, row)),
    html("div", { class: "row spread" }, html("div", { class: "row" }, count, listed), clear),
    remarks,
  );
  const element = toolSection("Parallel coordinates", [legend], card, design.element);

  const isBrushing = () => [...axes.values()].some((axis) => axis.isSet());

  function selectedLines() {
    const all = [...axes.values()];
    return lines.filter(({ values }) => all.every((axis, i) => axis.admits(values[i])));
  }

  function share() {
    selection.brush(isBrushing() ? new Set(selectedLines().map(({ id }) => id)) : undefined);
  }

  function showSelected() {
    const selected = new Set(selectedLines());
    lines.forEach((line, i) => paths.children[i].classList.toggle("out", !selected.has(line)));
    const sign = maximizes(snapshot.overview.session.spec) ? -1 : 1;
    /** @param {Line} line */
    const rank = (line) => (isLeader(line) ? 0 : line.kind === "completed" ? 1 : 2);
    const first = [...(isBrushing() ? selected : [])]
      .sort((a, b) => rank(a) - rank(b) || sign * (a.values[0] - b.values[0]))
      .slice(0, MAX_LISTED);
    const all = counted(lines.length, "line");
    fill(count, isBrushing() ? `${formatCount(selected.size)} of ${all} selected` : all);
    const more = first.length > 0 && selected.size > first.length && "…";
    fill(listed, ...first.map(({ id }) => chooseButton(id)), more);
    enable(clear, isBrushing());
  }

  function showChosen() {
    const chosen = lines.find(({ id }) => id === selection.chosenId());
    fill(chosenPath, chosen && svg("path", { class: "chosen", d: pathOf(chosen) }));
    if (pickedId !== selection.chosenId()) pickedId = "";
    design.element.hidden = pickedId === "";
    if (pickedId) design.show(snapshot, pickedId);
  }

  /** @param {string} id */
  function pick(id) {
    pickedId = id;
    selection.choose(id);
    showChosen();
  }

  listed.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) pick(target.value);
  });
  area.addEventListener("click", ({ clientX, clientY }) => {
    const { left, width, bottom, height } = area.getBoundingClientRect();
    const across = (axes.size * (clientX - left)) / width - 0.5;
    const [i, part] = [Math.floor(across), across - Math.floor(across)];
    const [nearest] = selectedLines()
      .map(({ id, positions }) => {
        const position = (1 - part) * positions[i] + part * positions[i + 1];
        return { id, distance: Math.abs(bottom - position * height - clientY) };
      })
      .filter(({ distance }) => distance <= REACH)
      .sort((a, b) => a.distance - b.distance);
    if (nearest) pick(nearest.id);
  });

  function draw() {
    const { overview } = snapshot;
    const dimensions = allDimensions(overview);
    const rows = trialRows(snapshot, dimensions);
    const scales = dimensions.map((dimension, i) => scaleOf(dimension, rows, i));
    lines = rows.map((each) => ({
      ...each,
      positions: each.values.map((value, i) => scales[i].positionOf(value)),
    }));
    axes = new Map(
      dimensions.map((dimension, i) => {
        const key = `${dimension.role} ${dimension.name}`;
        const axis = axes.get(key) ?? parallelAxis(showSelected, share);
        axis.show(dimension, scales[i]);
        return [key, axis];
      }),
    );
    // Axes stay in the page while they can, so that a drag or the focus survives an update.
    const elements = [...axes.values()].map((axis) => axis.element);
    const isSame = elements.every((each, i) => each === row.children[i]);
    if (!isSame || elements.length !== row.children.length) row.replaceChildren(...elements);
    paths.classList.toggle("crowded", rows.filter(isLeader).length > MAX_STRONG_LINES);
    drawing.setAttribute("viewBox", `0 0 ${axes.size} 1`);
    fill(paths, ...lines.map((line) => svg("path", { class: `as-${line.kind}`, d: pathOf(line) })));

    const hasLimits = dimensions.some(({ limits }) => limits && formatLimits(limits));
    const hasThreshold = dimensions.some(({ threshold }) => threshold !== undefined);
    element.classList.toggle("without-front", !snapshot.front);
    fill(
      legend,
      ...kindKeys(snapshot, rows),
      hasLimits && html("span", { class: "mark as-broken" }, "Breaks a limit"),
      hasThreshold && html("span", { class: "key limit" }, "Threshold"),
      sampleRemark(overview),
    );
    const { variables, variableCount } = overview.sample;
    const some = `${variables.length} of ${counted(variableCount, "variable")}`;
    const which = ` The axes have the same ${some} as the plots of the parameters.`;
    const stopped = stoppedEarlyOf(overview.session.progress) > 0;
    const without = " Trials that were stopped early have no line.";
    fill(remarks, USAGE, variables.length < variableCount && which, stopped && without);
    showSelected();
    showChosen();
  }

  selection.on("choice", () => element.hidden || showChosen());
  return {
    element,
    update(current) {
      snapshot = current;
      element.hidden = fullResultsOf(current.overview.session.progress) < 2;
      if (element.hidden) return selection.brush(undefined);
      draw();
      share();
    },
    dispose() {},
  };
}
