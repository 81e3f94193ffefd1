// The buttons of a live session's page: pause or resume, and those that open its forms.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { button, enable, singleButton } from "../common/widgets.js";
import { updateSession } from "../server/api.js";
import { needing } from "../server/caller.js";
import { budgetDialog } from "./budget_dialog.js";
import { exportDialog } from "./export_dialog.js";
import { labelsDialog } from "./labels_dialog.js";

/** @import { Session } from "../server/messages.js" */

/** The stop reasons that a larger budget can lift. */
const LIMIT_REASONS = /^STOP_REASON_(MAX_|TARGET)/;

/**
 * @param {() => void} onChanged
 * @param {ReturnType<typeof import("../trials/design_dialog.js").designDialog>} designs
 * @returns {import("./session_view.js").Part}
 */
export function sessionControls(onChanged, designs) {
  /** @type {Session} */
  let session;
  const refusal = errorNotice();

  /**
   * @param {string[]} mask
   * @param {object} fields
   * @param {import("../common/error_notice.js").ErrorNotice} problem Where a refusal is shown.
   */
  async function change(mask, fields, problem) {
    problem.clear();
    try {
      show(await updateSession(session, mask, fields));
    } catch (error) {
      problem.showRefusal(error);
      return false;
    }
    onChanged();
    return true;
  }

  const budget = budgetDialog(change);
  const labels = labelsDialog(change);
  const exporting = exportDialog();
  const pause = singleButton("Pause", () =>
    change(["paused"], { paused: !session.paused }, refusal),
  );
  const raise = needing("admin", button("Change budget", budget.open));
  const add = needing("worker", button("Add a design", () => designs.open()));
  const relabel = needing("worker", button("Edit labels", () => labels.open()));
  const save = button("Export", exporting.open);

  /** @param {Session} current */
  function show(current) {
    session = current;
    for (const form of [budget, designs, labels]) form.update(session);
    const { paused, progress } = session;
    fill(pause, paused ? "Resume" : "Pause");
    needing(paused ? "admin" : "worker", pause);
    enable(pause, paused || progress.state === "SESSION_STATE_ACTIVE");
    pause.classList.toggle("primary", paused);
    raise.classList.toggle("primary", LIMIT_REASONS.test(progress.stopReason));
  }

  return {
    element: html(
      "div",
      { class: "controls" },
      html("div", { class: "row" }, pause, raise, add, relabel, save),
      refusal.element,
      budget.element,
      designs.element,
      labels.element,
      exporting.element,
    ),
    update({ overview }) {
      exporting.update(overview);
      show(overview.session);
    },
    dispose: exporting.dispose,
  };
}
