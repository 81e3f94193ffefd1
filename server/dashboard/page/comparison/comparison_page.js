// The live page that shows two sessions' progress side by side.

import { fill, html } from "../common/dom.js";
import { hasSeveralObjectives } from "../common/goal.js";
import { missingCard } from "../common/missing_view.js";
import { learnNames } from "../common/names.js";
import { copyButton } from "../common/widgets.js";
import { call, hasStatus, sessionPath } from "../server/api.js";
import { poll } from "../server/poll.js";
import { serverTime } from "../server/server_clock.js";
import { goalNames } from "../sessions/session_names.js";
import { comparability } from "./comparability.js";
import { comparisonPlots } from "./comparison_plots.js";
import { comparisonTable } from "./comparison_table.js";

/** @import { Overview, Session } from "../server/messages.js" */
/** @import { Side } from "./comparability.js" */

// A larger front is shown by this many members from all over it, as on a session's own page.
const MAX_MEMBERS = 500;

/** @param {string[]} ids */
export const comparisonAddress = ([a, b]) => `#/compare?${new URLSearchParams({ a, b })}`;

/**
 * Gives the session as it is now, or nothing if there is none of that name. Its history is loaded
 * only if it has changed.
 * @param {string} id
 * @param {Side | undefined} old
 * @param {AbortSignal} signal
 * @returns {Promise<Side | undefined>}
 */
async function loadSide(id, old, signal) {
  const path = sessionPath(id);
  try {
    if (old) {
      /** @type {Session} */
      const session = await call(path, { signal });
      if (versionOf(session) === versionOf(old.overview.session)) {
        return { ...old, overview: { ...old.overview, session } };
      }
    }
    /** @type {Overview} */
    const overview = await call(`${path}/overview`, { signal });
    if (!hasSeveralObjectives(overview.session.spec)) return { overview };
    const query = { spread: "true", pageSize: MAX_MEMBERS, sessionUid: overview.session.uid };
    return { overview, front: await call(`${path}/front`, { query, signal }) };
  } catch (error) {
    // INVALID_ARGUMENT means a name that no session can have.
    if (!hasStatus(error, "NOT_FOUND") && !hasStatus(error, "INVALID_ARGUMENT")) throw error;
  }
}

/**
 * A restored backup can reach the same revision by other changes.
 * @param {Session} session
 */
const versionOf = ({ uid, progress, updateTime }) => `${uid} ${progress.revision} ${updateTime}`;

/**
 * @param {string[]} ids Two.
 * @returns {import("../common/dom.js").View}
 */
export function comparisonPage(ids) {
  /** @type {(Side | undefined)[]} */
  let loaded = [];
  let plotted = "";
  const caveats = html("div", { class: "stack", role: "status" });
  const plots = comparisonPlots();
  const table = html("div", { class: "card flush scroller" });
  const copy = copyButton("Copy link", () => location.href);
  const top = html("div", { class: "row spread" }, html("h1", {}, "Comparison"), copy);
  const body = html("div", { class: "stack", hidden: true }, top, caveats, plots.element, table);
  const absence = html("div", {}, html("p", { class: "empty" }, "Loading…"));

  /** @param {Side[]} sides */
  function show(sides) {
    const sessions = sides.map(({ overview }) => overview.session);
    learnNames([...ids, ...sessions.flatMap(({ spec }) => goalNames(spec))]);
    const verdict = comparability(sides);
    fill(caveats, ...verdict.caveats.map((text) => html("p", { class: "notice warning" }, text)));
    caveats.hidden = verdict.caveats.length === 0;
    fill(table, comparisonTable(sides, serverTime(), verdict));
    const versions = sessions.map(versionOf).join();
    if (versions !== plotted) plots.show(sides, verdict);
    plotted = versions;
  }

  const polling = poll(async (signal) => {
    loaded = await Promise.all(ids.map((id, i) => loadSide(id, loaded[i], signal)));
    const missing = ids.find((_, i) => !loaded[i]);
    body.hidden = missing !== undefined;
    const explanation = `There is no session named “${missing}” in your project.`;
    fill(absence, body.hidden && missingCard("No such session", explanation));
    if (!body.hidden) show(/** @type {Side[]} */ (loaded));
  });

  return {
    element: html("div", {}, body, absence),
    dispose() {
      polling.stop();
      plots.dispose();
    },
  };
}
