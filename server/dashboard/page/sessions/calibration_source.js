// Asks the server for a calibration's standard errors, and adds them to the session's snapshots.

import { fullResultsOf } from "../common/goal.js";
import { call, sessionPath } from "../server/api.js";
import { slowSource } from "../server/slow_source.js";

/** @import { Snapshot } from "./session_view.js" */

/**
 * @param {string} id The session's id.
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when an answer comes.
 */
export const uncertaintySource = (id, show) =>
  slowSource(
    {
      subjectOf: ({ overview: { session } }) =>
        session.bestTrial?.residualCount ? String(fullResultsOf(session.progress)) : "",
      ask: async (signal) => ({
        uncertainty: await call(`${sessionPath(id)}/uncertainty`, { signal }),
      }),
      pending: { uncertaintyNote: "Computing the standard errors…" },
      refused: (cause) => ({ uncertaintyNote: `No standard errors: ${cause}.` }),
    },
    show,
  );
