// Adds a point to a session's queue, and says what has become of it.

import { stateName } from "../common/format.js";
import { call, sessionPath } from "../server/api.js";

/** @import { Acknowledgement, Progress, Session, Value } from "../server/messages.js" */
/** @typedef {{trialId: string, tone: string, text: string}} Outcome The text is for a notice. */

// crypto.randomUUID is missing from a page that comes over plain HTTP from another machine.
export const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * The notice that says what has become of the design.
 * @param {{acknowledgements: Acknowledgement[], progress: Progress}} answer
 * @returns {[tone: string, text: string]}
 */
function outcomeOf({ acknowledgements: [{ trialId, state, repeated }], progress }) {
  if (repeated) {
    const trial = `trial ${trialId} (${stateName(state)})`;
    return ["warning", `Nothing was added: ${trial} is already at this point.`];
  }
  const queued = `Queued as trial ${trialId}`;
  if (progress.state === "SESSION_STATE_ACTIVE") return ["good", `${queued}.`];
  return ["warning", `${queued}, but it waits while the session is ${stateName(progress.state)}.`];
}

/**
 * Throws if the design is refused.
 * @param {Session} session
 * @param {Record<string, Value>} params
 * @param {string} requestId
 * @returns {Promise<Outcome>}
 */
export async function enqueueDesign({ id, uid }, params, requestId) {
  const body = { designs: [{ params }], requestId, sessionUid: uid };
  const answer = await call(`${sessionPath(id)}/trials:enqueue`, { body });
  const [tone, text] = outcomeOf(answer);
  return { trialId: answer.acknowledgements[0].trialId, tone, text };
}
