// The live page of one session. It polls the server, and passes each new snapshot to the view.

import { html } from "../common/dom.js";
import { hasSeveralObjectives, isSameSession } from "../common/goal.js";
import { missingCard } from "../common/missing_view.js";
import { curveSource } from "../curves/curve_source.js";
import { boundSource } from "../distribution/distribution_source.js";
import { liveImportances } from "../importance/importance_source.js";
import { ApiError, call, hasStatus, sessionPath } from "../server/api.js";
import { connection, noteContact } from "../server/connection.js";
import { poll } from "../server/poll.js";
import { serverTime } from "../server/server_clock.js";
import { designDialog } from "../trials/design_dialog.js";
import { trialBrowser } from "../trials/trial_browser.js";
import { uncertaintySource } from "./calibration_source.js";
import { sessionControls } from "./session_controls.js";
import { sessionView } from "./session_view.js";
import { sessionWatch } from "./session_watch.js";

/** @import { Progress, Session, Trial } from "../server/messages.js" */
/** @import { Snapshot } from "./session_view.js" */

// A snapshot with running trials is reloaded at this age, since their bars in the timeline grow
// even while nothing else changes.
const TIMELINE_LIFETIME_MS = 10_000;
// A larger front is shown by this many members from all over it, as many as a plot has other dots.
const MAX_MEMBERS = 500;

/**
 * Whether the snapshot still shows the session's present state.
 * @param {Snapshot} snapshot
 * @param {Session} session The session as the server has just sent it.
 */
function isCurrent({ time, overview }, { progress, updateTime }) {
  const age = Date.parse(serverTime()) - Date.parse(time);
  if (progress.running !== "0" && age > TIMELINE_LIFETIME_MS) return false;
  // A restored backup can reach the same revision by other changes.
  const shown = overview.session;
  return progress.revision === shown.progress.revision && updateTime === shown.updateTime;
}

/**
 * @param {string} id
 * @param {() => void} reopen Called when another session has taken the name.
 * @returns {import("../common/dom.js").View}
 */
export function sessionPage(id, reopen) {
  const path = sessionPath(id);
  let firstVariable = 0;
  /** @type {Snapshot | undefined} */
  let shown;
  /** @type {Session} The newest state from the server, which may be ahead of `shown`. */
  let latest;
  let outdated = false;

  const designs = designDialog(reload);
  const curves = curveSource(id, (snapshot) => view.update(snapshot));
  const trials = trialBrowser(path, reload, designs.open, curves);
  const view = sessionView({
    aside: sessionControls(reload, designs),
    trials,
    loadTrial,
    importances: liveImportances(),
    onOtherVariables(first) {
      firstVariable = first;
      reload();
    },
  });
  const uncertainty = uncertaintySource(id, curves.update);
  const bounds = boundSource(id, uncertainty.update);
  const watch = sessionWatch(path, applyWatchUpdate, () => polling.now());
  const element = html("div", {}, html("p", { class: "empty" }, "Loading…"));

  function reload() {
    outdated = true;
    polling.now();
  }

  /** @param {string} trialId */
  async function loadTrial(trialId) {
    try {
      return await call(`${path}/trials/${trialId}`);
    } catch (error) {
      // The page's own poll reports an outage.
      if (!(error instanceof ApiError)) throw error;
    }
  }

  /**
   * @param {Progress} progress
   * @param {Trial[]} ended
   */
  function applyWatchUpdate(progress, ended) {
    noteContact();
    const changes = Number(progress.revision) - Number(latest.progress.revision);
    // A watch that is catching up sends the same progress with each part of the trials.
    if (changes < 0 || (changes === 0 && ended.length === 0)) return;
    const known = [latest.bestTrial, latest.nearestTrial, ...ended];
    const bestTrial = known.find((trial) => trial?.id === progress.bestTrialId);
    const nearestTrial = known.find((trial) => trial?.id === progress.nearestTrialId);
    // A watch does not bring the limits, and those of another trial must not be shown.
    if ((bestTrial ?? nearestTrial)?.id !== (latest.bestTrial ?? latest.nearestTrial)?.id) {
      latest = { ...latest, limits: [], omittedLimits: 0 };
    }
    // Nor does it bring the end of the leases.
    const times = { updateTime: serverTime(), leaseExpireTime: undefined };
    latest = { ...latest, progress, bestTrial, nearestTrial, ...times };
  }

  /** @param {AbortSignal} signal */
  async function loadSnapshot(signal) {
    const overview = await call(`${path}/overview`, { query: { firstVariable }, signal });
    if (shown && !isSameSession(shown.overview.session, overview.session)) return reopen();
    latest = overview.session;
    // The distribution and the front are loaded second, since one that is older than the overview
    // would pass for current.
    const query = { spread: "true", pageSize: MAX_MEMBERS };
    const [distribution, front] = await Promise.all([
      call(`${path}/distribution`, { signal }),
      hasSeveralObjectives(latest.spec) ? call(`${path}/front`, { query, signal }) : undefined,
    ]);
    if (!view.element.isConnected) element.replaceChildren(view.element);
    shown = { time: serverTime(), overview, distribution, front };
    outdated = false;
    watch.follow(overview.session.progress);
    bounds.update(shown);
  }

  /** @param {AbortSignal} signal */
  async function refresh(signal) {
    if (!shown) return loadSnapshot(signal);
    /** @type {Session} */
    const session = await call(path, { signal });
    if (!isSameSession(shown.overview.session, session)) return reopen();
    latest = session;
    if (outdated || !isCurrent(shown, session)) return loadSnapshot(signal);
    watch.follow(session.progress);
    view.tick(serverTime());
    trials.catchUp();
  }

  /** @param {string} explanation */
  function showMissing(explanation) {
    outdated = true;
    if (element.querySelector(".narrow")) return;
    element.replaceChildren(missingCard("No such session", explanation));
  }

  /** Once the server is gone, shows at least the last state and best point that it sent. */
  function showLatestState() {
    if (!shown || latest.progress.revision === shown.overview.session.progress.revision) return;
    outdated = true;
    bounds.hold();
    uncertainty.hold();
    curves.hold();
    const overview = { ...shown.overview, session: latest };
    view.showState({ ...shown, time: latest.updateTime, overview });
  }

  connection.addEventListener("trouble", showLatestState);
  const polling = poll(async (signal) => {
    try {
      await refresh(signal);
    } catch (error) {
      // INVALID_ARGUMENT means a name that no session can have.
      if (!hasStatus(error, "NOT_FOUND") && !hasStatus(error, "INVALID_ARGUMENT")) throw error;
      showMissing(shown ? `“${id}” has been deleted.` : `There is no session named “${id}”.`);
    }
  });

  return {
    element,
    dispose() {
      connection.removeEventListener("trouble", showLatestState);
      polling.stop();
      watch.dispose();
      bounds.dispose();
      uncertainty.dispose();
      curves.dispose();
      view.dispose();
    },
  };
}
