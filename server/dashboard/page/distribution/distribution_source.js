// Asks the server for the bound of a session's learned model, and adds it to the snapshots.

import { call, sessionPath } from "../server/api.js";
import { slowSource } from "../server/slow_source.js";

/** @import { Snapshot } from "../sessions/session_view.js" */

/**
 * A key made of everything that the analysis depends on. Empty if the session has no model.
 * @param {Snapshot} snapshot
 */
function subjectOf({ overview, distribution: { model } }) {
  if (!model) return "";
  const { bestTrialId, bestValue } = overview.session.progress;
  const { polynomial, exact, ofRanks } = model;
  return JSON.stringify([polynomial.terms, exact, ofRanks, bestTrialId, bestValue]);
}

/**
 * @param {string} id The session's id.
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when a bound comes.
 */
export const boundSource = (id, show) =>
  slowSource(
    {
      subjectOf,
      ask: async (signal) => ({
        analysis: await call(`${sessionPath(id)}:analyze`, { body: {}, signal }),
      }),
      pending: { analysisNote: "Computing the bound…" },
      refused: (cause) => ({ analysisNote: `No bound: ${cause}.` }),
    },
    show,
  );
