// The live page of one session.

import { call, hasStatus, sessionPath } from "./api.js";
import { boundSource } from "./distribution_source.js";
import { html } from "./dom.js";
import { missingCard } from "./missing_view.js";
import { poll } from "./poll.js";
import { sessionControls } from "./session_controls.js";
import { sessionView } from "./session_view.js";
import { trialBrowser } from "./trial_browser.js";

/** @import { Session } from "./messages.js" */
/** @import { Snapshot } from "./session_view.js" */

// The bars of running trials grow while nothing else changes.
const TIMELINE_LIFETIME_MS = 10_000;

/**
 * @param {Snapshot} snapshot
 * @param {Session} session As it stands.
 */
function isCurrent({ time, overview }, { progress, createTime }) {
  const aged = progress.running !== "0" && Date.now() - Date.parse(time) > TIMELINE_LIFETIME_MS;
  const shown = overview.session;
  return !aged && progress.revision === shown.progress.revision && createTime === shown.createTime;
}

/**
 * @param {string} id
 * @param {() => void} reopen Called when another session has taken the name.
 * @returns {import("./dom.js").View}
 */
export function sessionPage(id, reopen) {
  const path = sessionPath(id);
  let firstVariable = 0;
  /** @type {Snapshot | undefined} */
  let shown;
  let outdated = false;

  const trials = trialBrowser(path);
  const view = sessionView({
    aside: sessionControls(reload),
    trials,
    onOtherVariables(first) {
      firstVariable = first;
      reload();
    },
  });
  const bounds = boundSource(id, view.update);
  const element = html("div", {}, html("p", { class: "empty" }, "Loading…"));

  function reload() {
    outdated = true;
    polling.now();
  }

  /** @param {AbortSignal} signal */
  async function refresh(signal) {
    if (shown && !outdated && isCurrent(shown, await call(path, { signal }))) {
      return trials.catchUp();
    }
    const overview = await call(`${path}/overview`, { query: { firstVariable }, signal });
    // Second, since one that is older than the overview's revision would pass for current.
    const distribution = await call(`${path}/distribution`, { signal });
    if (shown && shown.overview.session.createTime !== overview.session.createTime) return reopen();
    if (!shown) element.replaceChildren(view.element);
    shown = { time: new Date().toISOString(), overview, distribution };
    outdated = false;
    bounds.update(shown);
  }

  /** @param {string} explanation */
  function showMissing(explanation) {
    if (element.querySelector(".narrow")) return;
    element.replaceChildren(missingCard("No such session", explanation));
  }

  const polling = poll(async (signal) => {
    try {
      await refresh(signal);
    } catch (error) {
      // The other one is a name that no session can have.
      if (!hasStatus(error, "NOT_FOUND") && !hasStatus(error, "INVALID_ARGUMENT")) throw error;
      showMissing(shown ? `“${id}” has been deleted.` : `There is no session named “${id}”.`);
    }
  });

  return {
    element,
    dispose() {
      polling.stop();
      bounds.dispose();
      view.dispose();
    },
  };
}
