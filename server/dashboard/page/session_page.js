// The live page of one session.

import { call, sessionPath } from "./api.js";
import { boundSource } from "./distribution_source.js";
import { html } from "./dom.js";
import { poll } from "./poll.js";
import { sessionView } from "./session_view.js";

/**
 * @param {string} id
 * @returns {import("./dom.js").View}
 */
export function sessionPage(id) {
  const path = sessionPath(id);
  const view = sessionView();
  const bounds = boundSource(id, view.update);
  let shownRevision = "";

  /**
   * @param {AbortSignal} signal
   * @returns {Promise<import("./session_view.js").Snapshot>}
   */
  async function load(signal) {
    const [overview, distribution] = await Promise.all([
      call(`${path}/overview`, { signal }),
      call(`${path}/distribution`, { signal }),
    ]);
    return { overview, distribution };
  }

  const polling = poll(async (signal) => {
    const { progress } = await call(path, { signal });
    if (progress.revision === shownRevision) return;
    bounds.update(await load(signal));
    shownRevision = progress.revision;
  });

  return {
    element: html("div", {}, view.element),
    dispose() {
      polling.stop();
      bounds.dispose();
      view.dispose();
    },
  };
}
