// Pause, resume, the budget and the export.

import { call, hasStatus, messageOf, sessionPath } from "./api.js";
import { budgetDialog } from "./budget_dialog.js";
import { fill, html } from "./dom.js";
import { exportDialog } from "./export_dialog.js";
import { button, enable } from "./widgets.js";

/** @import { Session } from "./messages.js" */

const LIMIT_REASONS = /^STOP_REASON_(MAX_|TARGET)/;

/**
 * @param {() => void} onChanged
 * @returns {import("./session_view.js").Part}
 */
export function sessionControls(onChanged) {
  /** @type {Session} */
  let session;
  let variableCount = 0;
  const refusal = html("p", { class: "notice bad", role: "alert" });

  /**
   * @param {string[]} mask
   * @param {object} body
   * @param {HTMLElement} problem Where a refusal is shown.
   */
  async function change(mask, body, problem) {
    fill(problem);
    try {
      const query = { updateMask: mask.join(",") };
      show(await call(sessionPath(session.id), { method: "PATCH", query, body }));
    } catch (error) {
      const denied = hasStatus(error, "PERMISSION_DENIED");
      fill(problem, denied && "You may not do this. ", messageOf(error));
      return false;
    }
    onChanged();
    return true;
  }

  const budget = budgetDialog(change);
  const exporting = exportDialog();
  const pause = button("Pause", () => change(["paused"], { paused: !session.paused }, refusal));
  const raise = button("Change budget", () => budget.open(session));
  const save = button("Export", () => exporting.open(session, variableCount));

  /** @param {Session} current */
  function show(current) {
    session = current;
    const { paused, progress } = session;
    fill(pause, paused ? "Resume" : "Pause");
    enable(pause, paused || progress.state === "SESSION_STATE_ACTIVE");
    pause.classList.toggle("primary", paused);
    raise.classList.toggle("primary", LIMIT_REASONS.test(progress.stopReason));
  }

  return {
    element: html(
      "div",
      { class: "controls" },
      html("div", { class: "row" }, pause, raise, save),
      refusal,
      budget.element,
      exporting.element,
    ),
    update({ overview }) {
      variableCount = overview.sample.variableCount;
      show(overview.session);
    },
    dispose: exporting.dispose,
  };
}
