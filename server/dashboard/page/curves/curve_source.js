// Asks the server for a session's curves, and adds them to the session's snapshots.

import { ApiError, call, sessionPath } from "../server/api.js";
import { slowSource } from "../server/slow_source.js";
import { PAGE_SIZE } from "../trials/trial_browser.js";

/** @import { Overview } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Curve, Curves } from "./curve_messages.js" */

// About one measurement for each ten pixels of the card, and for each pixel of a trial's details.
const MEASUREMENTS_IN_CARD = 100;
const MEASUREMENTS_IN_DETAILS = 500;

/**
 * Whether to ask for curves although the page has seen no measurement. The progress tells only of
 * trials that have ended, and the table of trials only of the newest. Older running trials get the
 * benefit of the doubt, until a trial has completed without a measurement.
 * @param {Overview} overview
 */
function mayHaveCurves({ session: { spec, progress }, attempts }) {
  if (progress.curves) return true;
  if (progress.running === "0") return false;
  if (spec.stopEarly) return true;
  const states = attempts.map(({ state }) => state);
  const newer = states.length - states.indexOf("TRIAL_STATE_RUNNING") + Number(progress.queued);
  return newer > PAGE_SIZE && !states.includes("TRIAL_STATE_COMPLETED");
}

/**
 * @param {string} id The session's id.
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when an answer comes.
 */
export function curveSource(id, show) {
  /** @type {Partial<Snapshot>} The last answer, which stays on show until the next. */
  const known = {};
  let sessionUid = "";
  let hasSeenMeasurement = false;

  /** @type {(query: object, signal?: AbortSignal) => Promise<Curves>} */
  const fetchCurves = (query, signal) =>
    call(`${sessionPath(id)}/curves`, { query: { ...query, sessionUid }, signal });

  const source = slowSource(
    {
      subjectOf({ overview }) {
        const { uid, progress } = overview.session;
        sessionUid = uid;
        return hasSeenMeasurement || mayHaveCurves(overview) ? progress.revision : "";
      },
      async ask(signal) {
        known.curves = await fetchCurves({ maxMeasurements: MEASUREMENTS_IN_CARD }, signal);
        hasSeenMeasurement ||= known.curves.curves.length > 0;
        return known;
      },
      pending: known,
      refused: (cause) => ({ ...known, curvesNote: `The curves are not up to date: ${cause}.` }),
    },
    show,
  );

  return {
    ...source,
    /** Tells the source that a trial which the page has loaded has a measurement. */
    noteMeasurement() {
      hasSeenMeasurement = true;
      source.refresh();
    },
    /** @type {import("./trial_curve.js").CurveLoader} */
    async loadCurve(trialIds) {
      try {
        const query = { trialIds, maxMeasurements: MEASUREMENTS_IN_DETAILS };
        return /** @type {Curve | undefined} */ ((await fetchCurves(query)).curves[0]);
      } catch (error) {
        // The page's own poll reports an outage.
        if (!(error instanceof ApiError)) throw error;
      }
    },
  };
}
