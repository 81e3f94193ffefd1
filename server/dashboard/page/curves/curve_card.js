// The card with the curves of many trials, each of which can be pointed at and opened.

import { fill, html } from "../common/dom.js";
import { counted, formatCount } from "../common/format.js";
import { describeLine, formatMeasurement, KINDS, lineKeys } from "./curve_kinds.js";
import { curvePlot } from "./curve_plot.js";

/** @import { Line } from "./curve_kinds.js" */

const USAGE = "Point at a curve to read it, and click to open its trial. Or use ← → and Enter.";

/**
 * Counts the lines for a screen reader, as in "3 curves. Stopped early: 2. Best: 1."
 * @param {Line[]} lines
 */
function census(lines) {
  const counts = Object.entries(KINDS).flatMap(([kind, { label }]) => {
    const { length } = lines.filter((line) => line.kind === kind);
    return length > 0 ? `${label}: ${formatCount(length)}.` : [];
  });
  return [`${counted(lines.length, "curve")}.`, ...counts].join(" ");
}

/** @param {(id: string) => void} openTrial */
export function curveCard(openTrial) {
  const chart = curvePlot("Curves of the trials");
  const legend = html("div", { class: "row hint" });
  const reading = html("p", { class: "hint curve-reading", role: "status" }, USAGE);
  const label = { role: "group", "aria-label": "Choose a curve" };
  const area = html("div", { class: "curve-area", tabindex: 0, ...label }, chart.element);
  /** @type {Line[]} */
  let lines = [];
  let aimedId = "";

  /**
   * @param {Line | undefined} line
   * @param {number} [index] The measurement to read. Unset: the last.
   */
  function aim(line, index = -1) {
    aimedId = line?.id ?? "";
    chart.singleOut(aimedId);
    area.classList.toggle("aimed", line !== undefined);
    if (!line) return fill(reading, USAGE);
    const measurement = formatMeasurement(line.steps.at(index), line.values.at(index));
    fill(reading, html("strong", {}, `${describeLine(line)}.`), ` Measured ${measurement}.`);
  }

  /**
   * The line to which a key leads. The arrows start at the best trial, and go by the trials' ids.
   * @param {string} key
   */
  function lineAfter(key) {
    if (key === "Home") return lines[0];
    if (key === "End") return lines.at(-1);
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!move) return undefined;
    const at = lines.findIndex(({ id }) => id === aimedId);
    if (at < 0) return lines.find(({ kind }) => kind === "best") ?? lines[0];
    return lines[at + move] ?? lines[at];
  }

  area.addEventListener("pointermove", (event) => {
    const found = chart.lineAt(event);
    aim(found?.line, found?.index);
  });
  area.addEventListener("pointerleave", () => aim(undefined));
  area.addEventListener("click", (event) => {
    const found = chart.lineAt(event);
    if (found) openTrial(found.line.id);
  });
  area.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const next = lineAfter(event.key);
    if (next || event.key === "Escape") aim(next);
    else if (event.key === "Enter" && aimedId) openTrial(aimedId);
    else return;
    event.preventDefault();
  });

  const top = html(
    "div",
    { class: "row spread" },
    legend,
    html("div", { class: "row" }, ...chart.controls),
  );
  return {
    element: html("div", { class: "card" }, top, area, reading),
    /**
     * @param {import("../server/messages.js").Spec} spec
     * @param {Line[]} current By id.
     */
    show(spec, current) {
      const before = lines.find(({ id }) => id === aimedId);
      lines = current;
      chart.show(spec, lines, census(lines));
      fill(legend, ...lineKeys(lines));
      const now = lines.find(({ id }) => id === aimedId);
      if (before && (!now || describeLine(now) !== describeLine(before))) aim(now);
    },
    dispose: chart.dispose,
  };
}
