// The section with a plot for each variable: either the objective against the variable, or the
// variable against the order of the trials. A mixture also gets a plot of all its shares.

import { axis } from "../common/charts.js";
import { fill, html, toolSection } from "../common/dom.js";
import { formatCount, shorten } from "../common/format.js";
import { formulaCode } from "../common/formulas.js";
import { formatBestValue, fullResultsOf, hasSeveralObjectives, resultsOf } from "../common/goal.js";
import { shortName } from "../common/names.js";
import { formatPercent } from "../common/shares.js";
import { valueAxisControl } from "../common/value_axis.js";
import {
  digitsOf,
  elementsOf,
  formatScalar,
  optionLabels,
  optionsOf,
  searchesLogarithm,
  variableOf,
} from "../common/values.js";
import { chooser, pager } from "../common/widgets.js";
import { mixturePanels, PERCENT_TICKS } from "./mixture_plot.js";
import {
  dotSeries,
  firstObjectiveRemark,
  placeValue,
  plotGrid,
  sampleLegend,
  sampleNote,
  scatter,
  trialAxis,
  trialPlaces,
  trialSeries,
  valueScatter,
} from "./sample_plots.js";

/** @import { ValueAxis } from "../common/value_axis.js" */
/** @import { Column, Overview, Parameter } from "../server/messages.js" */
/** @import { Dot, Panel } from "./sample_plots.js" */

/**
 * Multiples of this, modulo 1, spread evenly. They give each trial's dot an offset that never
 * changes.
 */
const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
// With a limit, Chart.js keeps that many labels even if they overlap.
const TICKS_THAT_FIT = { maxTicksLimit: undefined };

/**
 * How a variable's numbers in the sample are placed and named. The dots of an option, a spin or a
 * bit are spread a little, so that they do not hide each other.
 * @param {Parameter} parameter
 */
function variableAxis(parameter) {
  const options = optionsOf(parameter)?.map((option) => elementsOf(option)[0]);
  const labels = optionLabels(parameter);
  const indexOf = (/** @type {number} */ number) => (options ? number : Number(number > 0));
  if (parameter.mixture) {
    return {
      options: () => axis("", { ticks: { ...TICKS_THAT_FIT, ...PERCENT_TICKS } }),
      place: (/** @type {number} */ number) => number,
      name: formatPercent,
    };
  }
  if (labels.length === 0) {
    const digits = digitsOf(parameter);
    const ticks = { ...TICKS_THAT_FIT, precision: parameter.integer ? 0 : undefined };
    return {
      options: () => axis("", { log: searchesLogarithm(parameter), ticks }),
      place: (/** @type {number} */ number) => number,
      name: (/** @type {number} */ number) => formatScalar(number, digits),
    };
  }
  return {
    options: () =>
      axis("", {
        min: -0.5,
        max: labels.length - 0.5,
        ticks: {
          ...TICKS_THAT_FIT,
          autoSkipPadding: 2,
          maxRotation: 45,
          callback: (/** @type {number} */ i) => shortName(labels[i], 14),
        },
        afterBuildTicks: (/** @type {import("chart.js").Scale} */ scale) => {
          const stride = Math.ceil(labels.length / 24);
          scale.ticks = labels.flatMap((_, value) => (value % stride ? [] : [{ value }]));
        },
      }),
    place: (/** @type {number} */ number, /** @type {number} */ id) =>
      indexOf(number) + 0.5 * (((id * GOLDEN_RATIO) % 1) - 0.5),
    name: (/** @type {number} */ number) => labels[indexOf(number)],
    optionValues: options,
  };
}

/**
 * The best trial. A session with several objectives has none that is better than all others.
 * @param {import("../server/messages.js").Session} session
 */
const soleBest = ({ spec, bestTrial }) => (hasSeveralObjectives(spec) ? undefined : bestTrial);

/**
 * @param {Overview} overview
 * @param {Column} column
 * @param {ValueAxis | undefined} valueAxis Unset: the variable goes against the trial's place.
 * @returns {Panel}
 */
function panelOf(overview, { name, values }, valueAxis) {
  const { sample, session } = overview;
  const { spec, progress } = session;
  const bestTrial = soleBest(session);
  const placeOf = trialPlaces(overview);
  const { parameter, read } = variableOf(spec, name);
  const variable = variableAxis(parameter);
  const scalar = bestTrial && read(bestTrial.params);
  const best = variable.optionValues?.indexOf(scalar ?? null) ?? Number(scalar);

  /** @type {(id: string, number: number, value: number, heading: string) => Dot} */
  const dot = (id, number, value, heading) => {
    const note = [heading, `${shortName(name, 24)} = ${variable.name(number)}`];
    // The number is NaN where the parameter is inactive, and such a dot is not drawn.
    const place = Number.isNaN(number) ? NaN : variable.place(number, Number(id));
    if (!valueAxis) return { x: placeOf(id), y: place, note };
    return { x: place, ...placeValue(valueAxis, value), note };
  };
  // In a noisy session the best value is a mean, which the best trial's own draw is not.
  const bestNote = `Best value: ${formatBestValue(session)}`;
  const bestDots =
    bestTrial && scalar !== undefined
      ? [dot(bestTrial.id, best, Number(progress.bestValue), bestNote)]
      : [];
  /** @param {number} i */
  const dotOf = (i) => dot(sample.ids[i], +values[i], +sample.values[i], sampleNote(sample, i));
  const configure = () => {
    const datasets = [...trialSeries(sample, dotOf), dotSeries("Best", bestDots)];
    return valueAxis
      ? valueScatter(spec, datasets, variable.options(), valueAxis.options(""))
      : scatter(datasets, trialAxis(), variable.options());
  };
  const atBest = scalar === undefined ? "where this is inactive" : `at ${variable.name(best)}`;
  const description = bestTrial
    ? `The best value, ${formatBestValue(session)}, is ${atBest}.`
    : "There is no best point.";
  const { when } = parameter;
  const neverActive = when && values.every((value) => Number.isNaN(Number(value)));
  return {
    name,
    remarks: [when && html("span", {}, "when ", formulaCode(shorten(when, 64)))],
    absence: neverActive ? "Inactive in every trial that is plotted." : undefined,
    description,
    configure,
  };
}

/**
 * @param {(firstVariable: number) => void} [onTurn] Loads other variables. Unset in a report.
 * @returns {import("../sessions/session_view.js").Part}
 */
export function parametersView(onTurn) {
  /** @type {Overview} */
  let overview;
  const grid = plotGrid();
  const courses = plotGrid();
  courses.element.classList.add("courses");
  const legend = html("div", { class: "row hint" });
  const scale = valueAxisControl(draw);
  const kinds = { value: "value against variable", trial: "variable against trial" };
  const kind = chooser("Plot", kinds, draw);
  const pages = pager("Pages of variables", () => onTurn?.(Number(pages.token())));
  const rest = html("p", { class: "hint", hidden: true });
  const element = toolSection(
    "Parameters",
    [legend, scale.element, kind.element],
    grid.element,
    courses.element,
    onTurn ? pages.element : rest,
  );

  function draw() {
    const { sample, session } = overview;
    element.hidden = resultsOf(session.progress) === 0;
    if (element.hidden) return;
    const valueAxis = scale.fit(overview);
    kind.element.hidden = fullResultsOf(session.progress) === 0;
    const againstValue = kind.value() === "value" && !kind.element.hidden;
    scale.element.hidden ||= !againstValue;
    grid.draw(
      sample.variables.map((each) => panelOf(overview, each, againstValue ? valueAxis : undefined)),
    );
    courses.draw(mixturePanels(overview));
    fill(
      legend,
      againstValue && firstObjectiveRemark(session.spec),
      ...sampleLegend(overview, soleBest(session) ? ["Best"] : []),
    );

    const first = Number(pages.token());
    const end = first + sample.variables.length;
    const range = [first + 1, end, sample.variableCount].map(formatCount);
    const label = `Variables ${range[0]} to ${range[1]} of ${range[2]}`;
    pages.show(end < sample.variableCount ? String(end) : "", label);
    fill(rest, label);
    rest.hidden = pages.element.hidden;
  }

  return {
    element,
    update(snapshot) {
      overview = snapshot.overview;
      draw();
    },
    dispose() {
      grid.dispose();
      courses.dispose();
    },
  };
}
