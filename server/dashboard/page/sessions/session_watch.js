// Watches a session so as not to miss its end. The server of `natgrad run` exits when the session
// stops, perhaps between two polls or while the tab is hidden, but it first tells every open watch.

import { ApiError, streamLines } from "../server/api.js";

/** @import { Progress, Trial } from "../server/messages.js" */

const PAUSE_MS = 1000;
const PAUSE_AFTER_TROUBLE_MS = 10_000;
// A watch carries every trial, which is too much for a fast session. It is closed once it is this
// many bytes ahead of this rate, and the page then relies on polling. Neither number was tuned.
const BYTES_PER_SECOND = 100_000;
const MAX_EXCESS_BYTES = 2_000_000;
// A browser has six connections to a server for all its tabs, and each watch takes one. So only the
// tabs that were looked at last keep a watch.
const MAX_WATCHING_TABS = 3;
const THIS_TAB = Math.random();

/** @param {Progress} progress */
const isOver = ({ state, running }) => state === "SESSION_STATE_STOPPED" && running === "0";

/**
 * @param {string} path The session's path in the API.
 * @param {(progress: Progress, ended: Trial[]) => void} onUpdate
 * @param {() => void} pollNow Asks the page to poll now, even if its tab is hidden.
 */
export function sessionWatch(path, onUpdate, pollNow) {
  const tabs = new BroadcastChannel("natgrad-watching-tabs");
  /** @type {Set<number>} */
  const newerTabs = new Set();
  /** @type {AbortController | undefined} */
  let current;
  let timer = 0;

  function close() {
    current?.abort();
    current = undefined;
    clearTimeout(timer);
  }

  /**
   * Reads the watch to its end, and returns whether it ended because the session has stopped.
   * @param {string} afterRevision
   * @param {AbortSignal} signal
   */
  async function listen(afterRevision, signal) {
    let [excess, lastTime] = [0, performance.now()];
    for await (const line of streamLines(`${path}:watch`, { query: { afterRevision }, signal })) {
      const { progress, trials, error } = JSON.parse(line);
      if (error) return false;
      onUpdate(progress, trials);
      const allowed = (BYTES_PER_SECOND * (performance.now() - lastTime)) / 1000;
      [excess, lastTime] = [Math.max(0, excess - allowed) + line.length, performance.now()];
      if (excess > MAX_EXCESS_BYTES) return false;
    }
    return true;
  }

  /** @param {string} afterRevision */
  async function open(afterRevision) {
    const { signal } = (current = new AbortController());
    const stopped = await listen(afterRevision, signal).catch((error) => {
      if (!signal.aborted && !(error instanceof ApiError)) throw error;
    });
    if (signal.aborted) return;
    pollNow();
    timer = setTimeout(
      () => {
        close();
        // A visible tab polls anyway, and each poll opens the watch again if it is still needed.
        if (document.hidden) pollNow();
      },
      stopped ? PAUSE_MS : PAUSE_AFTER_TROUBLE_MS,
    );
  }

  tabs.addEventListener("message", ({ data }) => {
    if (newerTabs.add(data).size >= MAX_WATCHING_TABS) close();
  });

  return {
    /** @param {Progress} progress The progress that a poll has just returned. */
    follow(progress) {
      if (isOver(progress)) return;
      if (!document.hidden) {
        newerTabs.clear();
        tabs.postMessage(THIS_TAB);
      }
      if (!current && newerTabs.size < MAX_WATCHING_TABS) open(progress.revision);
    },
    dispose() {
      close();
      tabs.close();
    },
  };
}
