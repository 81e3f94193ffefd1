// Asks the server for a session's curves, and adds them to the session's snapshots.

import { ApiError, call, sessionPath } from "../server/api.js";
import { slowSource } from "../server/slow_source.js";

/** @import { Overview } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { Curve, Curves } from "./curve_messages.js" */

// About one measurement for each ten pixels of the card, and for each pixel of a trial's details.
const MEASUREMENTS_IN_CARD = 100;
const MEASUREMENTS_IN_DETAILS = 500;

/**
 * Whether the session may have measurements. Its progress tells only of the trials that have ended,
 * so running trials get the benefit of the doubt, until one has completed without a measurement.
 * @param {Overview} overview
 */
function mayHaveCurves({ session: { spec, progress }, attempts }) {
  if (progress.curves) return true;
  if (progress.running === "0") return false;
  return spec.stopEarly || !attempts.some(({ state }) => state === "TRIAL_STATE_COMPLETED");
}

/**
 * @param {string} id The session's id.
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when an answer comes.
 * @param {() => boolean} hasSeenMeasurement Whether a trial that the page has loaded has one.
 */
export function curveSource(id, show, hasSeenMeasurement) {
  /** @type {Partial<Snapshot>} The last answer, which stays on show until the next. */
  const known = {};
  let sessionUid = "";

  /** @type {(query: object, signal?: AbortSignal) => Promise<Curves>} */
  const fetchCurves = (query, signal) =>
    call(`${sessionPath(id)}/curves`, { query: { ...query, sessionUid }, signal });

  const source = slowSource(
    {
      subjectOf({ overview, time }) {
        const { uid, progress } = overview.session;
        sessionUid = uid;
        const isShown = Boolean(known.curves?.curves.length);
        if (!isShown && !mayHaveCurves(overview) && !hasSeenMeasurement()) return "";
        // A running trial's curve grows although nothing else changes. The page takes a new
        // snapshot of such a session every few seconds.
        return progress.running === "0" ? progress.revision : `${progress.revision} ${time}`;
      },
      async ask(signal) {
        known.curves = await fetchCurves({ maxMeasurements: MEASUREMENTS_IN_CARD }, signal);
        return known;
      },
      pending: known,
      refused: (cause) => ({ ...known, curvesNote: `The curves are not up to date: ${cause}.` }),
    },
    show,
  );

  return {
    ...source,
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
