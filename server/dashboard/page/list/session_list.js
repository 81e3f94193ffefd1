// The dashboard's first page: the list of sessions, or advice on starting one if there is none.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { isSameSession } from "../common/goal.js";
import { pager } from "../common/widgets.js";
import { ApiError, call, updateSession } from "../server/api.js";
import { poll } from "../server/poll.js";
import { serverTime } from "../server/server_clock.js";
import { labelsDialog } from "../sessions/labels_dialog.js";
import { placeKeeper, readPlace } from "./list_place.js";
import { listTools } from "./list_tools.js";
import { sessionPicker } from "./session_picker.js";
import { sessionTable } from "./session_table.js";
import { welcomeCard } from "./welcome_card.js";

/** @import { Session } from "../server/messages.js" */

const PAGE_SIZE = 25;

/**
 * The form for the labels of any session in the list.
 * @param {() => void} onChanged
 */
function labelEditor(onChanged) {
  /** @type {Session | undefined} */
  let edited;
  const form = labelsDialog(async (mask, fields, problem) => {
    problem.clear();
    try {
      await updateSession(/** @type {Session} */ (edited), mask, fields);
    } catch (error) {
      problem.showRefusal(error);
      return false;
    }
    onChanged();
    return true;
  });
  return {
    element: form.element,
    /** @param {Session} session */
    open(session) {
      form.update((edited = session));
      form.open(`Labels of ${session.id}`);
    },
    /** @param {Session[]} sessions */
    update(sessions) {
      const current = sessions.find((session) => edited && isSameSession(session, edited));
      if (current) form.update(current);
    },
  };
}

/** @returns {import("../common/dom.js").View} */
export function sessionListView() {
  const lifetime = new AbortController();
  const start = readPlace();
  /** @type {Session[]} */
  let shown = [];
  // The old position can be restored only once the rows are there.
  let hasScrolledBack = false;

  const pages = pager("Pages of sessions", reload, start.pageTokens);
  const tools = listTools(start.query, pages.restart);
  const labels = labelEditor(reload);
  const problem = errorNotice();
  const rows = html("div", { class: "card flush scroller" });
  const picker = sessionPicker(rows, start.picked);
  const list = html(
    "div",
    { class: "stack", hidden: true },
    html("div", { class: "row spread" }, html("h1", {}, "Sessions"), tools.element),
    problem.element,
    rows,
    pages.element,
    picker.element,
  );
  const welcome = welcomeCard();
  const savePlace = placeKeeper(
    () => ({
      query: tools.query(),
      pageTokens: pages.tokens(),
      picked: picker.picked(),
      scroll: hasScrolledBack ? scrollY : start.scroll,
    }),
    lifetime.signal,
  );

  rows.addEventListener("change", savePlace);
  rows.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (target.matches(".sort")) return tools.sortBy(target.value);
    if (target.matches(".label")) return tools.narrow(target.value);
    labels.open(/** @type {Session} */ (shown.find(({ id }) => id === target.value)));
  });

  function reload() {
    savePlace();
    polling.now();
  }

  /** @param {boolean} isEmpty Whether the project has no session at all. */
  function showWelcome(isEmpty) {
    list.hidden = isEmpty;
    welcome.hidden = !isEmpty;
  }

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const query = { ...tools.request(), pageSize: PAGE_SIZE, pageToken: pages.token() };
    /** @type {{sessions: Session[], nextPageToken: string}} */
    const { sessions, nextPageToken } = await call("v1/sessions", { query, signal });
    shown = sessions;
    showWelcome(sessions.length === 0 && !query.pageToken && !query.filter && !query.search);
    const nothing = html("p", { class: "empty" }, "No session matches.");
    fill(rows, sessions.length > 0 ? sessionTable(sessions, tools.order(), serverTime()) : nothing);
    picker.show();
    labels.update(sessions);
    pages.show(nextPageToken);
    problem.clear();
    if (!hasScrolledBack) scrollTo(0, start.scroll);
    hasScrolledBack = true;
  }

  const polling = poll(async (signal) => {
    try {
      await load(signal);
    } catch (error) {
      const field = error instanceof ApiError && error.violation?.field;
      // A token from the browser's history may be that of another server.
      if (field === "page_token") return pages.restart();
      if (field !== "filter" && field !== "search") throw error;
      showWelcome(false);
      problem.show(error);
      fill(rows, html("p", { class: "empty" }, `Correct the ${field}, or clear it.`));
    }
  });

  return {
    element: html("div", {}, list, welcome, labels.element),
    dispose() {
      lifetime.abort();
      tools.dispose();
      polling.stop();
    },
  };
}
