// The dialog with a trial's details, which the tables of trials and the plot of curves open.

import { fill, html } from "../common/dom.js";
import { dialog } from "../common/widgets.js";
import { trialCurve } from "../curves/trial_curve.js";
import { copyPointButton, trialFacts, trialTables } from "./trial_details.js";

/** @import { Trial } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */

/**
 * @param {import("../curves/trial_curve.js").CurveLoader} loadCurve
 * @param {import("./trial_actions.js").TrialActions} [actions] Unset in a report.
 */
export function trialDialog(loadCurve, actions) {
  /** @type {Snapshot} */
  let snapshot;
  /** @type {Trial} */
  let opened;
  const [facts, tables] = [html("div", { class: "stack" }), html("div", { class: "stack" })];
  const curve = trialCurve(loadCurve);
  const copy = copyPointButton(() => ({ spec: snapshot.overview.session.spec, trial: opened }));
  const buttons = html("div", { class: "row" }, copy, ...(actions?.buttons ?? []));
  const below = actions?.panels ?? [];
  const { element, open } = dialog("Trial", facts, curve.element, tables, buttons, ...below);

  /** @param {Trial} trial */
  function show(trial) {
    const { session } = snapshot.overview;
    opened = trial;
    fill(facts, ...trialFacts(session, trial));
    fill(tables, ...trialTables(session.spec, trial));
    curve.show(snapshot, trial);
    actions?.show(trial);
  }

  return {
    element,
    /** @param {Trial} trial */
    open(trial) {
      show(trial);
      open(`Trial ${trial.id}`);
    },
    /** The trial whose details are open, if there is one. */
    openTrial: () => (element.open ? opened : undefined),
    /** @param {Trial} trial Ignored unless its details are the open ones. */
    refresh(trial) {
      if (trial.id === opened.id) show(trial);
    },
    /** @param {Snapshot} current */
    update(current) {
      snapshot = current;
      if (element.open) curve.show(snapshot, opened);
    },
    dispose: curve.dispose,
  };
}

/** @typedef {ReturnType<typeof trialDialog>} TrialDialog */
