// The section that plots the best value against evaluations and against time.

import { color, plot } from "../common/charts.js";
import { card, fill, html, toolSection } from "../common/dom.js";
import { counted, formatNumber, formatSeconds, secondsOf } from "../common/format.js";
import { formatBestValue, fullResultsOf, hasSeveralObjectives, resultsOf } from "../common/goal.js";
import { timeAxis } from "../common/time_axis.js";
import { valueAxisControl } from "../common/value_axis.js";
import {
  levelSeries,
  placeValue,
  sampleLegend,
  sampleNote,
  scatter,
  trialAxis,
  trialPlaces,
  trialSeries,
  valueScatter,
} from "../trials/sample_plots.js";

/** @import { ValueAxis } from "../common/value_axis.js" */
/** @import { Improvement, Overview, Progress } from "../server/messages.js" */

/**
 * The chart's series for the best value so far and for the target.
 * @param {Overview} overview
 * @param {ValueAxis} valueAxis
 * @param {(moment: {results: string, elapsed?: string}) => number} xOf
 */
function bestSeries({ improvements, session: { progress, budget } }, valueAxis, xOf) {
  if (progress.bestValue === undefined) return [];
  /** @type {Improvement} */
  const now = {
    results: String(resultsOf(progress)),
    elapsed: progress.elapsed,
    trialId: progress.bestTrialId,
    value: progress.bestValue,
  };
  const data = [...improvements, now].map((each) => ({
    x: xOf(each),
    y: valueAxis.place(each.value),
    note: [
      `Best: ${formatNumber(each.value)}, trial ${each.trialId}`,
      `After ${counted(each.results, "result")} and ${formatSeconds(secondsOf(each.elapsed))}`,
    ],
  }));
  const line = {
    label: "Best value",
    data,
    showLine: true,
    stepped: "before",
    clip: false,
    order: -1,
    pointRadius: data.map((_, i) => (i === data.length - 1 ? 3.5 : 0)),
    borderColor: color("accent"),
    backgroundColor: color("accent"),
  };
  const target = Number(budget?.target);
  return valueAxis.admits(target) ? [line, levelSeries("Target", target, [0, xOf(now)])] : [line];
}

/**
 * A sentence that says why no trial has a value.
 * @param {Progress} progress
 */
function absence({ completed, failed, retracted }) {
  if (completed !== "0") return "No trial has run to its end yet.";
  const causes = [failed !== "0" && "a failure", retracted !== "0" && "retracted"].filter(Boolean);
  return causes.length > 0 ? `Every result so far is ${causes.join(" or ")}.` : "No results yet.";
}

/** @returns {import("./session_view.js").Part} */
export function progressView() {
  const byCount = plot("Best value against evaluations");
  const byTime = plot("Best value against time");
  const legend = html("div", { class: "row hint" });
  const scale = valueAxisControl(draw);
  /** @type {Overview} */
  let overview;

  function draw() {
    const { sample, session } = overview;
    const { progress } = session;
    const valueAxis = scale.fit(overview);
    const results = resultsOf(progress);
    const best = formatBestValue(session);
    const elapsed = secondsOf(progress.elapsed);
    const hasTarget = valueAxis.admits(Number(session.budget?.target));
    const showsTarget = hasTarget && progress.bestValue !== undefined;
    fill(legend, ...sampleLegend(overview, showsTarget ? ["Target"] : []));

    const placeOf = trialPlaces(overview);
    const dotOf = (/** @type {number} */ i) => {
      const value = Number(sample.values[i]);
      const note = [sampleNote(sample, i)];
      return { x: placeOf(sample.ids[i]), ...placeValue(valueAxis, value), note };
    };
    const againstCount = () =>
      valueScatter(
        session.spec,
        [
          ...bestSeries(overview, valueAxis, (moment) => Number(moment.results)),
          ...trialSeries(sample, dotOf),
        ],
        trialAxis("Evaluations"),
        valueAxis.options(),
      );
    const againstTime = () =>
      scatter(
        bestSeries(overview, valueAxis, (moment) => secondsOf(moment.elapsed)),
        timeAxis("Time with trials running", elapsed),
        valueAxis.options(),
      );

    if (fullResultsOf(progress) === 0) {
      byCount.clear(absence(progress));
      byTime.clear(absence(progress));
      fill(legend);
    } else if (progress.bestValue === undefined) {
      const none = session.spec.noisy
        ? "No point has met every constraint often enough yet."
        : "No trial has met every constraint yet.";
      byCount.draw(againstCount, `There is no best value after ${counted(results, "result")}.`);
      byTime.clear(none);
    } else {
      byCount.draw(againstCount, `${best} after ${counted(results, "result")}.`);
      byTime.draw(againstTime, `${best} after ${formatSeconds(elapsed)}.`);
    }
  }

  const plots = html(
    "div",
    { class: "grid" },
    card("Best value against evaluations", byCount.element),
    card("Best value against time", byTime.element),
  );
  const element = toolSection("Progress", [legend, scale.element], plots);
  return {
    element,
    update(snapshot) {
      overview = snapshot.overview;
      element.hidden = hasSeveralObjectives(overview.session.spec);
      if (!element.hidden) draw();
    },
    dispose() {
      byCount.dispose();
      byTime.dispose();
    },
  };
}
