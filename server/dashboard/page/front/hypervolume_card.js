// The card with the front's hypervolume, its growth, and what the front spans of each objective.

import { axis, color, plot, plottable } from "../common/charts.js";
import { fill, html } from "../common/dom.js";
import { counted, formatExact, formatNumber, MISSING } from "../common/format.js";
import { resultsOf } from "../common/goal.js";
import { scatter, trialAxis } from "../trials/sample_plots.js";
import { nameCell } from "./name_widgets.js";

/** @import { Front } from "./front_messages.js" */

const MEANING =
  "The volume between the front and the reference point. It grows as the front gets better or " +
  "fuller. The whole curve uses the present reference point.";

/** @param {Front} front */
function spanTable({ objectives }) {
  /** @type {(tag: "th" | "td", texts: string[]) => HTMLElement[]} */
  const numbers = (tag, texts) => texts.map((text) => html(tag, { class: "number" }, text));
  const lines = objectives.map(({ objective: { metric, threshold }, best, worst, reference }) => {
    const level = threshold === undefined ? MISSING : formatExact(threshold);
    const [from, to, corner] = [best, worst, reference].map((value) => formatNumber(value));
    const cells = numbers("td", [from, to, level, corner]);
    return html("tr", {}, nameCell(metric), ...cells);
  });
  const headings = numbers("th", ["Best", "Worst", "Threshold", "Reference"]);
  const head = html("thead", {}, html("tr", {}, html("th", {}, "Objective"), ...headings));
  return html("table", { "aria-label": "Span of the front" }, head, html("tbody", {}, ...lines));
}

/**
 * @param {Front} front
 * @param {number} results How many the session has now.
 */
function growthChart({ growth, hypervolume }, results) {
  const now = Math.max(results, Number(growth.at(-1)?.results ?? 0));
  const data = [...growth, { results: now, hypervolume }].map((each) => ({
    x: Number(each.results),
    y: plottable(Number(each.hypervolume), false),
    note: [`${formatNumber(each.hypervolume)} after ${counted(each.results, "result")}`],
  }));
  const line = {
    label: "Hypervolume",
    data,
    showLine: true,
    stepped: "before",
    clip: false,
    pointRadius: data.map((_, i) => (i === data.length - 1 ? 3.5 : 0)),
    borderColor: color("accent"),
    backgroundColor: color("accent"),
  };
  return scatter([line], trialAxis("Evaluations"), axis(""));
}

export function hypervolumeCard() {
  const heading = html("h3");
  const chart = plot("Hypervolume against evaluations");
  const spans = html("div", { class: "scroller spans" });
  const meaning = html("p", { class: "hint" }, MEANING);
  return {
    element: html("div", { class: "card growth" }, heading, meaning, chart.element, spans),
    /** @type {(front: Front, progress: import("../server/messages.js").Progress) => void} */
    show(front, progress) {
      const { hypervolume, hypervolumeError, members } = front;
      const error = hypervolumeError ? ` ± ${formatNumber(hypervolumeError, 2)} (estimated)` : "";
      const amount = formatNumber(hypervolume) + error;
      fill(heading, hypervolume === undefined ? "Hypervolume" : `Hypervolume: ${amount}`);
      fill(spans, members.length > 0 && spanTable(front));
      if (members.length === 0) return chart.clear("The front is empty.");
      if (!Number(hypervolume) && members.every((member) => member.beyondThresholds)) {
        return chart.clear("No member of the front is within all thresholds.");
      }
      if (hypervolume === undefined) return chart.clear("The front has no hypervolume.");
      const results = resultsOf(progress);
      const description = `${amount} after ${counted(results, "result")}.`;
      chart.draw(() => growthChart(front, results), description);
    },
    dispose: chart.dispose,
  };
}
