// Shows the user's project and role in the masthead, and hides the controls that the role forbids.
// The server still judges every call.

import { fill, html } from "../common/dom.js";
import { access, ApiError, call, isTransient } from "./api.js";
import { connection } from "./connection.js";

/** @typedef {{project: string, role: string, name: string}} Caller */

/** @type {Record<string, string>} */
const ROLE_MEANINGS = {
  reader: "You may look and export, but change nothing",
  worker: "You may also pause, edit labels, add designs and retract results",
  admin: "You may do everything, also resume and change budgets",
};
const RETRY_MS = 2000;

/**
 * Hides a control from the roles below `role`, and from everyone while the role is unknown.
 * @template {HTMLElement} Control
 * @param {"worker" | "admin"} role
 * @param {Control} control
 */
export function needing(role, control) {
  control.dataset.needs = role;
  return control;
}

/**
 * Keeps the masthead's note on the user, and the body's `data-role` by which style.css hides
 * controls.
 * @param {HTMLElement} note
 */
export function callerDisplay(note) {
  let asking = new AbortController();
  let retryTimer = 0;

  /** @param {Caller} caller */
  function show({ project, role: constant, name }) {
    const role = constant.replace("ROLE_", "").toLowerCase();
    document.body.dataset.role = role;
    fill(
      note,
      html("span", { title: name && `By the ${name}` }, "Project ", html("strong", {}, project)),
      html("span", { class: "badge accent", title: ROLE_MEANINGS[role] }, role),
    );
  }

  function stopAsking() {
    asking.abort();
    clearTimeout(retryTimer);
  }

  async function refresh() {
    stopAsking();
    const { signal } = (asking = new AbortController());
    try {
      show(await call("v1/caller", { signal }));
    } catch (error) {
      if (signal.aborted) return;
      // The view's own calls report an outage.
      if (!(error instanceof ApiError)) throw error;
      if (isTransient(error) && !document.body.dataset.role) {
        retryTimer = setTimeout(refresh, RETRY_MS);
      }
    }
  }

  // A token's role can change while the page is open.
  access.addEventListener("forbidden", refresh);
  connection.addEventListener("restored", refresh);
  return {
    refresh,
    forget() {
      stopAsking();
      delete document.body.dataset.role;
      fill(note);
    },
  };
}
