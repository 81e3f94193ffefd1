// The plot of one trial's curve in its details, with the best trial's curve to compare it with.

import { fill, html } from "../common/dom.js";
import {
  formatMeasurement,
  lineKey,
  lineKeys,
  lineOf,
  lookOf,
  SINGLED_OUT,
} from "./curve_kinds.js";
import { curvePlot } from "./curve_plot.js";

/** @import { Trial } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Curve } from "./curve_messages.js" */
/** @typedef {(id: string) => Promise<Curve | undefined>} CurveLoader Unset: it cannot be had. */

/** @param {CurveLoader} loadCurve */
export function trialCurve(loadCurve) {
  const chart = curvePlot("Curve of this trial");
  const legend = html("div", { class: "row hint" });
  const controls = html("div", { class: "row hint" }, ...chart.controls);
  const top = html("div", { class: "row spread" }, legend, controls);
  const figure = html("div", { class: "stack" }, top, chart.element);
  const caption = html("figcaption", { class: "hint" });
  const element = html("figure", { class: "stack trial-curve", hidden: true }, figure, caption);
  /** @type {unknown[]} What the curve on show, or on its way, depends on. */
  let subject = [];

  /**
   * @param {Snapshot} snapshot
   * @param {Trial} trial
   * @param {Curve | undefined} curve
   */
  function draw({ overview: { session }, curves }, { id, lastMeasurement: last }, curve) {
    figure.hidden = !curve?.steps.length;
    element.hidden = figure.hidden && !last;
    if (!curve || figure.hidden) {
      const ending = `It ends with ${formatMeasurement(last?.step, last?.value)}.`;
      return fill(caption, `This trial's curve is not at hand. ${ending}`);
    }
    /** @param {Curve} each */
    const asLine = (each) => lineOf(each, session.spec, session.progress);
    const best = (curves?.curves ?? []).map(asLine).filter((line) => line.kind === "best");
    const lines = [asLine(curve), ...best.filter((line) => line.id !== id)];
    const ending = `Last measured: ${formatMeasurement(curve.steps.at(-1), curve.values.at(-1))}.`;
    chart.singleOut(id);
    chart.show(session.spec, lines, ending);
    const own = lineKey({ ...lookOf(lines[0].kind), ...SINGLED_OUT, label: "This trial" });
    fill(legend, own, ...lineKeys(lines.slice(1)));
    fill(caption, ending);
  }

  return {
    element,
    /**
     * @param {Snapshot} snapshot
     * @param {Trial} trial
     */
    async show(snapshot, trial) {
      const { id, state, lastMeasurement } = trial;
      // The trial may be older than its first measurement.
      const known = snapshot.curves?.curves.find(({ trialId }) => trialId === id);
      // A running trial's curve is loaded again whenever the session's curves have been.
      const growth = state === "TRIAL_STATE_RUNNING" && snapshot.curves;
      const current = [id, state, growth, snapshot.curves?.progress.bestTrialId];
      if (current.every((part, i) => part === subject[i])) return;
      if (id !== subject[0]) element.hidden = true;
      subject = current;
      const loaded = lastMeasurement || known ? await loadCurve(id) : undefined;
      if (subject !== current) return;
      // After a failure to load it, the next update tries again.
      if (!loaded) subject = [id];
      draw(snapshot, trial, loaded ?? known);
    },
    dispose: chart.dispose,
  };
}
