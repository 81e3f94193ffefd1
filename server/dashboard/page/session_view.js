// What the live page and the report both show of a session.

import { bestView } from "./best_view.js";
import { constraintsView } from "./constraints_view.js";
import { distributionView } from "./distribution_view.js";
import { fill, html } from "./dom.js";
import { parametersView } from "./parameters_view.js";
import { progressView } from "./progress_view.js";
import { summaryView } from "./summary_view.js";
import { workersView } from "./workers_view.js";

/**
 * @typedef {object} Snapshot
 * @property {string} time
 * @property {import("./messages.js").Overview} overview
 * @property {import("./distribution_messages.js").Distribution} distribution
 * @property {import("./distribution_messages.js").Analysis} [analysis]
 * @property {string} [analysisNote] Why there is no analysis.
 */
/** @typedef {import("./dom.js").View & {update: (snapshot: Snapshot) => void}} Part */

/**
 * Buttons that lead to the sections of `page`. Links would change the route.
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
 * @param {object} differences Between the live page and the report.
 * @param {Part} differences.aside Stands beside the session's name.
 * @param {Part} differences.trials
 * @param {(firstVariable: number) => void} [differences.onOtherVariables]
 * @returns {Part}
 */
export function sessionView({ aside, trials, onOtherVariables }) {
  const summary = summaryView(aside.element);
  /** @type {Part[]} */
  const sections = [
    progressView(),
    bestView(),
    distributionView(),
    trials,
    parametersView(onOtherVariables),
    constraintsView(),
    workersView(),
  ];
  const parts = [aside, summary, ...sections];
  const element = html("div", { class: "stack" });
  const navigation = contents(element);
  element.append(summary.element, navigation.element, ...sections.map((part) => part.element));
  return {
    element,
    update(snapshot) {
      for (const part of parts) part.update(snapshot);
      navigation.update();
    },
    dispose: () => parts.forEach((part) => part.dispose()),
  };
}
