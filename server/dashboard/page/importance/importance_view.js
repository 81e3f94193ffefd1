// The section that says which variables matter for a metric. It asks only while it is in view.

import { fill, html, toolSection } from "../common/dom.js";
import { counted } from "../common/format.js";
import { fullResultsOf } from "../common/goal.js";
import { shortName } from "../common/names.js";
import { chooser } from "../common/widgets.js";
import { nameMenu } from "../front/name_widgets.js";
import { firstMemberId } from "../front/selection.js";
import { plotGrid } from "../trials/sample_plots.js";
import { contourCard } from "./contour_card.js";
import { ratedEffects, regionEffects } from "./effect_bars.js";
import { curvePanels } from "./effect_curves.js";
import { leewayTable } from "./leeway_table.js";

/** @import { Overview } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Importance, Pair } from "./importance_messages.js" */
/** @import { Answer } from "./importance_source.js" */

const MEANING =
  "Each effect is a share of the metric's variance, according to a model of the results. " +
  "The main effect is what a variable causes alone, and the total adds its interactions.";

/**
 * The objectives, then all other metrics and constraints that the page knows of.
 * @param {Overview} overview
 */
function metricNames({ session: { spec, bestTrial, nearestTrial }, sample }) {
  const { metrics = {}, constraints = [] } = bestTrial ?? nearestTrial ?? {};
  const names = [
    ...spec.objectives.map(({ metric }) => metric),
    ...sample.metrics.map(({ name }) => name),
    ...Object.keys(metrics).sort(),
    ...constraints.map((_, i) => `constraints[${i}]`),
  ];
  return [...new Set(names)];
}

/**
 * The variables that a contour can have, the most important first.
 * @param {Importance} importance
 * @param {boolean} onlySaved Whether no other contours can be had than those that it holds.
 */
function contourVariables({ whole, near, contours }, onlySaved) {
  const effects = [whole, near].flatMap(ratedEffects);
  const axes = onlySaved ? contours.flatMap(({ x, y }) => [x, y]) : effects.map(({ axis }) => axis);
  return [...new Set(axes.flatMap((axis) => (axis && axis.values.length > 1 ? axis.name : [])))];
}

/**
 * @param {import("./importance_source.js").ImportanceSource} source
 * @param {import("../front/selection.js").Selection} selection
 * @returns {import("../sessions/session_view.js").Part}
 */
export function importanceView(source, selection) {
  /** @type {Snapshot} */
  let snapshot;
  /** @type {Answer | undefined} The last answer that had importances. */
  let answer;
  /** @type {Answer | undefined} The last answer, if it had none. */
  let refused;
  let metric = "";
  /** @type {Pair | undefined} */
  let pair;
  let pairIsUsers = false;
  let inView = false;

  const metrics = nameMenu("Metric", (name) => {
    metric = name;
    if (!pairIsUsers) pair = undefined;
    ask();
  });
  const status = html("span", { class: "hint", role: "status" });
  const problem = html("p", { class: "notice warning" });
  const [whole, near] = [0, 1].map(() => html("div", { class: "card region" }));
  const regions = { whole: "over the whole space", near: "near the trial" };
  const region = chooser("Curves", regions, drawCurves);
  const curves = plotGrid("Effect of");
  const curvesNote = html("p", { class: "hint" });
  const curvesTop = html("div", { class: "row spread" }, curvesNote, region.element);
  const leeways = html("div", { class: "card region" });
  const contour = contourCard((chosen) => {
    [pair, pairIsUsers] = [chosen, true];
    ask();
  });
  const body = html(
    "div",
    { class: "stack importance", hidden: true },
    html("div", { class: "grid" }, whole, near),
    curvesTop,
    curves.element,
    html("div", { class: "grid" }, contour.element, leeways),
  );
  const meaning = html("p", { class: "muted" }, MEANING);
  const element = toolSection("Importance", [status, metrics.element], meaning, problem, body);

  const observer = new IntersectionObserver((entries) => {
    inView = entries[entries.length - 1].isIntersecting;
    if (snapshot) ask();
  });
  observer.observe(element);

  /** @param {Answer | undefined} given Whether it is about the metric and the trial now wanted. */
  const isOnTopic = (given) =>
    given?.question.metric === metric &&
    (source.isSaved || given.question.trialId === selection.chosenId());

  /** @param {Answer | undefined} given */
  const isOnPair = (given) =>
    isOnTopic(given) && given?.question.pair?.x === pair?.x && given?.question.pair?.y === pair?.y;

  function ask() {
    const { overview } = snapshot;
    const trialId = source.isSaved ? "" : selection.chosenId();
    const isWanted = !element.hidden && (source.isSaved || inView);
    const usualId = firstMemberId(snapshot.front);
    source.want(isWanted ? { overview, metric, trialId, usualId, pair } : undefined);
    const isWaiting = !isOnPair(answer) && !isOnPair(refused);
    const then = answer && fullResultsOf(answer.question.overview.session.progress);
    const isOld = then !== undefined && then !== fullResultsOf(overview.session.progress);
    fill(status, isWaiting ? "Computing…" : isOld && `As of ${counted(then, "completed trial")}`);
    body.ariaBusy = String(!isOnTopic(answer));
  }

  function drawCurves() {
    const importance = answer?.importance;
    const [far, close] = [importance?.whole, importance?.near].map(ratedEffects);
    region.element.hidden = far.length === 0 || close.length === 0;
    const isNear = far.length === 0 || (region.value() === "near" && close.length > 0);
    const panels = curvePanels(snapshot.overview, importance?.metric ?? "", isNear ? close : far);
    const where = isNear ? `near trial ${importance?.trialId}` : regions.whole;
    const name = shortName(importance?.metric ?? "", 40);
    fill(curvesNote, `The mean of ${name} ${where}, for each value of a leading variable.`);
    curvesTop.hidden = panels.length === 0;
    curves.draw(panels);
  }

  /** @param {Importance} importance */
  function drawContour(importance) {
    const names = contourVariables(importance, source.isSaved);
    contour.element.hidden = names.length < 2;
    if (contour.element.hidden) return;
    const isOffered = pair && names.includes(pair.x) && names.includes(pair.y);
    if (!pair || !isOffered) [pair, pairIsUsers] = [{ x: names[0], y: names[1] }, false];
    contour.showMenus(names, pair);
    if (contour.show(snapshot, importance, pair, answer?.trials)) return;
    if (isOnPair(refused)) return contour.clear(`No contour: ${refused?.problem}.`);
    contour.clear(isOnPair(answer) ? "The model has no contour of these two." : "Computing…");
  }

  function draw() {
    const importance = answer?.importance;
    // An answer about another metric or trial must not stand in for one that was refused.
    const isRefused = refused !== undefined && !isOnTopic(answer);
    fill(problem, isRefused && `No importances: ${refused?.problem}.`);
    body.hidden = !importance || isRefused;
    if (!importance || body.hidden) return;
    const name = shortName(importance.metric, 40);
    const center = importance.trialId === "0" ? "the trial" : `trial ${importance.trialId}`;
    fill(whole, ...regionEffects(`Effects on ${name} over the whole space`, importance.whole));
    fill(near, ...regionEffects(`Effects on ${name} near ${center}`, importance.near));
    fill(leeways, ...leewayTable(snapshot.overview, importance));
    leeways.hidden = !leeways.hasChildNodes();
    drawCurves();
    if (isOnTopic(answer)) drawContour(importance);
  }

  source.listen((given) => {
    refused = given.importance ? undefined : given;
    if (!refused) answer = given;
    draw();
    ask();
  });
  selection.on("choice", ask);

  return {
    element,
    update(current) {
      const { overview } = current;
      const { spec, progress } = overview.session;
      if (progress.retracted !== snapshot?.overview.session.progress.retracted) {
        answer = refused = undefined;
        body.hidden = true;
      }
      snapshot = current;
      const known = metricNames(overview);
      const names = source.isSaved ? known.slice(0, spec.objectives.length) : known;
      element.hidden = fullResultsOf(progress) === 0;
      if (!names.includes(metric)) metric = names[0];
      metrics.show(names, metric);
      metrics.element.hidden = names.length < 2;
      ask();
    },
    dispose() {
      observer.disconnect();
      source.dispose();
      curves.dispose();
      contour.dispose();
    },
  };
}
