// The section with a plot for each constraint and each other metric, with its limits.

import { axis } from "../common/charts.js";
import { fill, html, toolSection } from "../common/dom.js";
import { formatCount, shorten } from "../common/format.js";
import { derivedMark, formulaCode, formulaOf } from "../common/formulas.js";
import {
  AT_MOST_ZERO,
  breaks,
  formatLimits,
  formatMeasure,
  fullResultsOf,
  limitsOf,
} from "../common/goal.js";
import { shortName } from "../common/names.js";
import { suitsLogarithm } from "../common/value_axis.js";
import { chooser } from "../common/widgets.js";
import {
  firstObjectiveRemark,
  levelSeries,
  plotGrid,
  sampleLegend,
  sampleNote,
  scatter,
  trialAxis,
  trialPlaces,
  trialSeries,
} from "./sample_plots.js";

/** @import { Column, Overview } from "../server/messages.js" */

/**
 * @param {Overview} overview
 * @param {Column} column
 * @param {import("../common/goal.js").Limits} limits
 * @param {boolean} againstValue If false, the x axis is the trial's place in the session.
 * @returns {import("./sample_plots.js").Panel}
 */
function panelOf(overview, { name, values }, limits, againstValue) {
  const { sample, session } = overview;
  const ys = values.map(Number);
  const xs = againstValue ? sample.values.map(Number) : sample.ids.map(trialPlaces(overview));
  const [knownXs, knownYs] = [xs, ys].map((numbers) => numbers.filter(Number.isFinite));
  const levels = [limits.lower, limits.upper].filter(Number.isFinite);
  const dotOf = (/** @type {number} */ i) => ({
    x: xs[i],
    y: ys[i],
    note: [sampleNote(sample, i), `${shortName(name, 24)} = ${formatMeasure(ys[i], limits)}`],
  });
  const configure = () =>
    scatter(
      [...trialSeries(sample, dotOf), ...levels.map((y) => levelSeries("Limit", y, knownXs))],
      againstValue ? axis("", { log: suitsLogarithm(knownXs) }) : trialAxis(),
      axis("", { log: suitsLogarithm([...knownYs, ...levels]) }),
    );
  const met = knownYs.filter((y) => !breaks(limits, y)).length;
  const verdict = `holds in ${formatCount(met)} of ${formatCount(knownYs.length)}`;
  const remark = levels.length > 0 ? `${formatLimits(limits)} ${verdict}` : "";
  const formula = formulaOf(session.spec, name);
  return {
    name,
    mark: derivedMark(formula),
    remarks: [formula && formulaCode(`= ${shorten(formula, 64)}`), remark],
    description: remark || "It has no limit.",
    configure,
  };
}

/** @returns {import("../sessions/session_view.js").Part} */
export function constraintsView() {
  /** @type {Overview} */
  let overview;
  const grid = plotGrid();
  const legend = html("div", { class: "row hint" });
  const kind = chooser("Plot", { trial: "against trial", value: "against value" }, draw);
  const element = toolSection("Constraints and metrics", [legend, kind.element], grid.element);

  function draw() {
    const { sample, session } = overview;
    const againstValue = kind.value() === "value";
    const panels = [
      ...sample.metrics.map((each) =>
        panelOf(overview, each, limitsOf(session.spec, each.name), againstValue),
      ),
      ...sample.constraints.map((each) => panelOf(overview, each, AT_MOST_ZERO, againstValue)),
    ];
    element.hidden = panels.length === 0 || fullResultsOf(session.progress) === 0;
    grid.draw(element.hidden ? [] : panels);
    const hasLimits =
      sample.constraints.length > 0 ||
      sample.metrics.some(({ name }) => formatLimits(limitsOf(session.spec, name)));
    const remark = againstValue && firstObjectiveRemark(session.spec);
    fill(legend, remark, ...sampleLegend(overview, hasLimits ? ["Limit"] : [], ["Stopped early"]));
  }

  return {
    element,
    update(snapshot) {
      overview = snapshot.overview;
      draw();
    },
    dispose: grid.dispose,
  };
}
