// Assembles the sections that the live page and the saved report both show for a session.

import { fill, html } from "../common/dom.js";
import { learnNames } from "../common/names.js";
import { curvesView } from "../curves/curves_view.js";
import { distributionView } from "../distribution/distribution_view.js";
import { frontView } from "../front/front_view.js";
import { parallelView } from "../front/parallel_view.js";
import { trialSelection } from "../front/selection.js";
import { importanceView } from "../importance/importance_view.js";
import { constraintsView } from "../trials/constraints_view.js";
import { parametersView } from "../trials/parameters_view.js";
import { bestView } from "./best_view.js";
import { calibrationView } from "./calibration_view.js";
import { formulasView } from "./formulas_view.js";
import { progressView } from "./progress_view.js";
import { sessionNames } from "./session_names.js";
import { summaryView } from "./summary_view.js";
import { workersView } from "./workers_view.js";

/** @import { Trial } from "../server/messages.js" */

/**
 * @typedef {object} Snapshot Everything that the view draws, as of one time.
 * @property {string} time By the server's clock.
 * @property {import("../server/messages.js").Overview} overview
 * @property {import("../server/distribution_messages.js").Distribution} distribution
 * @property {import("../front/front_messages.js").Front} [front] Only with several objectives.
 * @property {import("../server/distribution_messages.js").Analysis} [analysis]
 * @property {string} [analysisNote] Why there is no analysis.
 * @property {import("../server/messages.js").Uncertainty} [uncertainty]
 * @property {string} [uncertaintyNote] Why there is no uncertainty.
 * @property {import("../curves/curve_messages.js").Curves} [curves]
 * @property {string} [curvesNote] Why the curves are old.
 */

/**
 * A piece of the session's page, which redraws itself from each snapshot.
 * @typedef {import("../common/dom.js").View & {update: (snapshot: Snapshot) => void}} Part
 */

const BEHIND =
  "The state, the counts and the best point are the last that the server sent. " +
  "The plots and the table of trials are older, and lack the last results.";
const FRONT_BEHIND =
  "The state and the counts are the last that the server sent. " +
  "The front, the plots and the table of trials are older, and lack the last results.";

/**
 * The table of contents of `page`. It uses buttons, since links would change the route.
 * @param {HTMLElement} page
 */
function contents(page) {
  const element = html("nav", { class: "contents", "aria-label": "Sections" });
  const sections = () => [...page.querySelectorAll("section.section:not([hidden])")];
  element.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    const section = sections().find(({ ariaLabel }) => ariaLabel === target.value);
    section?.scrollIntoView();
    section?.querySelector("h2")?.focus({ preventScroll: true });
  });
  /** @param {Element} section */
  const entry = ({ ariaLabel }) => {
    const name = ariaLabel ?? "";
    return html("button", { class: "quiet", value: name, "data-key": name }, name);
  };
  return { element, update: () => fill(element, ...sections().map(entry)) };
}

/**
 * @param {object} differences The parts in which the live page and the report differ.
 * @param {Part} differences.aside Stands beside the session's name.
 * @param {Part & {open: (trial: Trial) => void}} differences.trials `open` shows a trial's details.
 * @param {import("../front/design_card.js").TrialLoader} differences.loadTrial
 * @param {import("../importance/importance_source.js").ImportanceSource} differences.importances
 * @param {(firstVariable: number) => void} [differences.onOtherVariables]
 */
export function sessionView({ aside, trials, loadTrial, importances, onOtherVariables }) {
  const selection = trialSelection();
  let retracted = "0";
  const summary = summaryView(aside.element);
  const best = bestView();
  const formulas = formulasView();
  const behind = html("p", { class: "notice warning", hidden: true });
  /** @type {Part[]} */
  const sections = [
    progressView(),
    curvesView(loadTrial, trials.open),
    best,
    frontView(selection, loadTrial),
    formulas,
    calibrationView(),
    parallelView(selection, loadTrial),
    importanceView(importances, selection),
    distributionView(),
    trials,
    parametersView(onOtherVariables),
    constraintsView(),
    workersView(),
  ];
  const parts = [aside, summary, ...sections];
  const element = html("div", { class: "stack" });
  const navigation = contents(element);
  element.append(summary.element, behind, navigation.element);
  element.append(...sections.map((part) => part.element));
  return {
    element,
    /** @param {Snapshot} snapshot */
    update(snapshot) {
      const before = retracted;
      retracted = snapshot.overview.session.progress.retracted;
      learnNames(sessionNames(snapshot.overview));
      for (const part of parts) part.update(snapshot);
      // The chosen trial may be the one that was retracted.
      if (retracted !== before) selection.choose("");
      behind.hidden = true;
      navigation.update();
    },
    /** @param {Snapshot} snapshot Only its session is new, so the plots are left alone. */
    showState(snapshot) {
      for (const part of [aside, summary, best, formulas]) part.update(snapshot);
      fill(behind, snapshot.front ? FRONT_BEHIND : BEHIND);
      behind.hidden = false;
    },
    tick: summary.tick,
    dispose: () => parts.forEach((part) => part.dispose()),
  };
}
