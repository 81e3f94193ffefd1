// Keeps a view up to date while its tab is visible.

import { ApiError, messageOf } from "./api.js";
import { forgetContact, showTrouble, showUpToDate } from "./connection.js";

const PAUSE_MS = 1000;
// A slow step is followed by a pause this many times as long, which limits the load on the server
// and on the browser. None of these times was tuned.
const PAUSE_PER_STEP = 3;
const LONGEST_PAUSE_MS = 10_000;
// A step that takes this long shows a warning, since a server that hangs gives no error for
// minutes.
const SILENCE_MS = 5000;

/**
 * Runs `step` now and after each pause. An ApiError from it is shown until a step succeeds.
 * @param {(signal: AbortSignal) => Promise<void>} step
 * @returns {{now: () => void, stop: () => void}} Both abort a step in progress.
 */
export function poll(step) {
  let current = new AbortController();
  let timer = 0;
  let stopped = false;

  function interrupt() {
    current.abort();
    clearTimeout(timer);
  }

  async function now() {
    interrupt();
    if (stopped) return;
    const { signal } = (current = new AbortController());
    const start = performance.now();
    const showSilence = () => showTrouble("The server is not answering", "Waiting…");
    const silence = setTimeout(() => signal.aborted || showSilence(), SILENCE_MS);
    try {
      await step(signal);
      if (!signal.aborted) showUpToDate();
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ApiError)) {
        showTrouble(`This page no longer updates: ${messageOf(error)}`, "Reload it.");
        throw error;
      }
      showTrouble(error.message, "Trying again…");
    } finally {
      clearTimeout(silence);
    }
    if (signal.aborted || document.hidden) return;
    const pause = Math.max(PAUSE_MS, PAUSE_PER_STEP * (performance.now() - start));
    timer = setTimeout(now, Math.min(pause, LONGEST_PAUSE_MS));
  }

  const followVisibility = () => (document.hidden ? clearTimeout(timer) : now());
  document.addEventListener("visibilitychange", followVisibility);
  queueMicrotask(now);
  return {
    now,
    stop() {
      stopped = true;
      interrupt();
      document.removeEventListener("visibilitychange", followVisibility);
      forgetContact();
    },
  };
}
