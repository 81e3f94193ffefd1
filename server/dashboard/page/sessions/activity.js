// Tells whether anyone is working on a session. All times are by the server's clock.

import { secondsSinceChange } from "../common/goal.js";
import { badge } from "../common/widgets.js";

/** @import { Session } from "../server/messages.js" */

// After this long without a running trial, a session is taken to have no worker. Not tuned: a
// shorter time would flash the warning between two trials.
const IDLE_SECONDS = 3;
// The page knows the server's time from Date headers, which have whole seconds.
const CLOCK_ERROR_MS = 1000;

/**
 * Whether the session counts trials as running, although all their leases have ended.
 * @param {Session} session
 * @param {string} time
 */
export const leasesEnded = ({ leaseExpireTime }, time) =>
  leaseExpireTime !== undefined && Date.parse(time) - Date.parse(leaseExpireTime) > CLOCK_ERROR_MS;

/**
 * Whether the session would hand out trials, but no worker is known to be alive.
 * @param {Session} session
 * @param {string} time
 */
export function lacksWorker(session, time) {
  const { state, running } = session.progress;
  if (state !== "SESSION_STATE_ACTIVE") return false;
  if (running !== "0") return leasesEnded(session, time);
  return secondsSinceChange(session, time) > IDLE_SECONDS;
}

/**
 * The session's state. An active one reads "running" or "no worker", as soon as that is known.
 * @param {Session} session
 * @param {string} time
 */
export function activityBadge(session, time) {
  const { state, running } = session.progress;
  if (lacksWorker(session, time)) return badge("no worker");
  return badge(state === "SESSION_STATE_ACTIVE" && running !== "0" ? "running" : state);
}
