// What the live page and the report both show of a session.

import { distributionView } from "./distribution_view.js";
import { html } from "./dom.js";

/**
 * @typedef {object} Snapshot
 * @property {import("./messages.js").Overview} overview
 * @property {import("./distribution_messages.js").Distribution} distribution
 * @property {import("./distribution_messages.js").Analysis} [analysis]
 * @property {string} [analysisNote] Why there is no analysis.
 */
/** @typedef {import("./dom.js").View & {update: (snapshot: Snapshot) => void}} Part */

/** @returns {Part} */
export function sessionView() {
  /** @type {Part[]} */
  const parts = [distributionView()];
  return {
    element: html("div", { class: "stack" }, ...parts.map((part) => part.element)),
    update: (snapshot) => parts.forEach((part) => part.update(snapshot)),
    dispose: () => parts.forEach((part) => part.dispose()),
  };
}
