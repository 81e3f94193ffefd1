// What the live page and the report both show of a session.

import { html } from "./dom.js";

/**
 * @typedef {object} Snapshot
 * @property {import("./messages.js").Overview} overview
 * @property {any} distribution
 * @property {any} [analysis]
 */
/** @typedef {import("./dom.js").View & {update: (snapshot: Snapshot) => void}} Part */

/** @returns {Part} */
export function sessionView() {
  /** @type {Part[]} */
  const parts = [];
  return {
    element: html("div", { class: "stack" }, ...parts.map((part) => part.element)),
    update: (snapshot) => parts.forEach((part) => part.update(snapshot)),
    dispose: () => parts.forEach((part) => part.dispose()),
  };
}
