// Adds the bound of a session's learned model to its snapshots, without holding them up.

import { ApiError, call, sessionPath } from "./api.js";

/** @import { Analysis } from "./distribution_messages.js" */
/** @import { Snapshot } from "./session_view.js" */

const PAUSE_MS = 5000;
// A bound can take the server seconds. It is followed by a pause this many times as long.
const PAUSE_PER_BOUND = 10;
const PASSING_TROUBLES = ["UNAVAILABLE", "RESOURCE_EXHAUSTED"];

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

/**
 * @param {string} id The session's.
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when a bound comes.
 */
export function boundSource(id, show) {
  const lifetime = new AbortController();
  /** @type {Snapshot} */
  let latest;
  /** @type {Analysis | undefined} */
  let analysis;
  let analysisNote = "Computing the bound…";
  let analyzed = "";
  let busy = false;

  const showLatest = () => show({ ...latest, analysis, analysisNote });

  async function refresh() {
    const subject = subjectOf(latest);
    if (busy || ["", analyzed].includes(subject) || lifetime.signal.aborted) return;
    busy = true;
    const start = performance.now();
    try {
      analysis = await call(`${sessionPath(id)}:analyze`, { body: {}, signal: lifetime.signal });
      analyzed = subject;
    } catch (error) {
      if (lifetime.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      analysis = undefined;
      analysisNote = `No bound: ${error.message.replace(/^session_id: /, "")}.`;
      analyzed = PASSING_TROUBLES.includes(error.status) ? "" : subject;
    }
    const pause = Math.max(PAUSE_MS, PAUSE_PER_BOUND * (performance.now() - start));
    showLatest();
    setTimeout(() => {
      busy = false;
      refresh();
    }, pause);
  }

  return {
    /** @param {Snapshot} snapshot */
    update(snapshot) {
      latest = snapshot;
      showLatest();
      refresh();
    },
    dispose: () => lifetime.abort(),
  };
}
