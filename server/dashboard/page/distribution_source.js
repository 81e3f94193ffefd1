// Adds the bound of a session's learned model to its snapshots, without holding them up.

import { ApiError, call, isPassing, sessionPath } from "./api.js";
import { connection } from "./connection.js";

/** @import { Analysis } from "./distribution_messages.js" */
/** @import { Snapshot } from "./session_view.js" */

const PAUSE_MS = 5000;
// A bound can take the server seconds. It is followed by a pause this many times as long.
const PAUSE_PER_BOUND = 10;

/**
 * All that an analysis depends on. Empty: there is no model.
 * @param {Snapshot} snapshot
 */
function subjectOf({ overview, distribution: { model } }) {
  if (!model) return "";
  const { bestTrialId, bestValue } = overview.session.progress;
  const { polynomial, exact, ofRanks } = model;
  return JSON.stringify([polynomial.terms, exact, ofRanks, bestTrialId, bestValue]);
}

/** @param {Snapshot | undefined} snapshot */
const hasStopped = (snapshot) => snapshot?.overview.session.progress.state.endsWith("STOPPED");

/**
 * @param {string} id The session's.
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when a bound comes.
 */
export function boundSource(id, show) {
  const lifetime = new AbortController();
  /** @type {Snapshot | undefined} */
  let latest;
  /** @type {Analysis | undefined} */
  let analysis;
  let analysisNote = "Computing the bound…";
  let analyzed = "";
  let asking = false;
  let pauseTimer = 0;

  const showLatest = () => latest && show({ ...latest, analysis, analysisNote });

  async function refresh() {
    const subject = latest ? subjectOf(latest) : "";
    if (asking || pauseTimer || ["", analyzed].includes(subject) || lifetime.signal.aborted) return;
    asking = true;
    const [start, askedOf] = [performance.now(), latest];
    try {
      analysis = await call(`${sessionPath(id)}:analyze`, { body: {}, signal: lifetime.signal });
      analyzed = subject;
    } catch (error) {
      if (lifetime.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      analysis = undefined;
      analysisNote = `No bound: ${error.message.replace(/^session_id: /, "")}.`;
      analyzed = isPassing(error) ? "" : subject;
    }
    asking = false;
    showLatest();
    const pause = Math.max(PAUSE_MS, PAUSE_PER_BOUND * (performance.now() - start));
    pauseTimer = setTimeout(endPause, pause);
    if (hasStopped(latest) && !hasStopped(askedOf)) endPause();
  }

  function endPause() {
    clearTimeout(pauseTimer);
    pauseTimer = 0;
    refresh();
  }

  connection.addEventListener("restored", endPause, { signal: lifetime.signal });

  return {
    /** @param {Snapshot} snapshot */
    update(snapshot) {
      // The server of `natgrad run` will be gone after the pause.
      const justStopped = hasStopped(snapshot) && !hasStopped(latest);
      latest = snapshot;
      showLatest();
      if (justStopped) endPause();
      else refresh();
    },
    /** Shows nothing more until the next update, since the last snapshot is known to be behind. */
    hold: () => void (latest = undefined),
    dispose: () => lifetime.abort(),
  };
}
