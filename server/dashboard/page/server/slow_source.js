// Adds the answer to a slow call to a session's snapshots, without delaying the snapshots.

import { ApiError, isTransient } from "./api.js";
import { connection } from "./connection.js";

/** @import { Snapshot } from "../sessions/session_view.js" */

const PAUSE_MS = 5000;
// An answer can take the server seconds. A pause this many times as long follows it, so that an
// open page keeps the server busy for less than a tenth of the time.
const PAUSE_PER_ANSWER = 10;

/**
 * @typedef {object} Question
 * @property {(snapshot: Snapshot) => string} subjectOf A key for the answer's inputs. Empty if
 *   there is nothing to ask.
 * @property {(signal: AbortSignal) => Promise<Partial<Snapshot>>} ask
 * @property {Partial<Snapshot>} pending What is added until the first answer.
 * @property {(cause: string) => Partial<Snapshot>} refused What is added after an error.
 */

/** @param {Snapshot | undefined} snapshot */
const hasStopped = (snapshot) => snapshot?.overview.session.progress.state.endsWith("STOPPED");

/**
 * @param {Question} question
 * @param {(snapshot: Snapshot) => void} show Called on each update, and again when an answer comes.
 */
export function slowSource({ subjectOf, ask, pending, refused }, show) {
  const lifetime = new AbortController();
  /** @type {Snapshot | undefined} */
  let latest;
  let answer = pending;
  let answered = "";
  let asking = false;
  let pauseTimer = 0;
  let retracted = "0";

  const showLatest = () => latest && show({ ...latest, ...answer });

  async function refresh() {
    const subject = latest ? subjectOf(latest) : "";
    if (asking || pauseTimer || ["", answered].includes(subject) || lifetime.signal.aborted) return;
    asking = true;
    const [start, askedOf, retractedBefore] = [performance.now(), latest, retracted];
    try {
      answer = await ask(lifetime.signal);
      answered = subject;
    } catch (error) {
      if (lifetime.signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      // The page already shows which session is meant.
      const { violation, message } = error;
      answer = refused(violation?.field === "session_id" ? violation.description : message);
      answered = isTransient(error) ? "" : subject;
    }
    asking = false;
    if (retracted !== retractedBefore) return startOver();
    showLatest();
    const pause = Math.max(PAUSE_MS, PAUSE_PER_ANSWER * (performance.now() - start));
    pauseTimer = setTimeout(endPause, pause);
    if (hasStopped(latest) && !hasStopped(askedOf)) endPause();
  }

  /** Drops the answer, since it may rest on a result that has been retracted, and asks again. */
  function startOver() {
    [answer, answered] = [pending, ""];
    showLatest();
    endPause();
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
      // Ask at once when the session stops: the server of `natgrad run` would be gone after the
      // pause.
      const justStopped = hasStopped(snapshot) && !hasStopped(latest);
      latest = snapshot;
      if (snapshot.overview.session.progress.retracted !== retracted) {
        retracted = snapshot.overview.session.progress.retracted;
        return startOver();
      }
      showLatest();
      if (justStopped) endPause();
      else refresh();
    },
    /** Asks if the subject has changed for a cause other than a new snapshot. */
    refresh,
    /** Shows nothing more until the next update, since the last snapshot is known to be behind. */
    hold: () => void (latest = undefined),
    dispose: () => lifetime.abort(),
  };
}
