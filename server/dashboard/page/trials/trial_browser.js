// The live page's section of trials: a table with pages, which the server sorts and filters.

import { fill, html, toolSection } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { maximizes, resultsOf } from "../common/goal.js";
import { button, enable, pager, stateFilter } from "../common/widgets.js";
import { ApiError, call } from "../server/api.js";
import { trialTable } from "./trial_table.js";

/** @import { Overview } from "../server/messages.js" */

const PAGE_SIZE = 15;
// A sort or a filter makes the server read the whole session. Beyond these sizes the table is
// therefore reloaded only on request. They were not tuned.
const MAX_TRIALS_RESCANNED = 5000;
const MAX_NUMBERS_RESCANNED = 500_000;

/**
 * @param {string} path The session's path in the API.
 * @returns {import("../sessions/session_view.js").Part & {catchUp: () => void}}
 */
export function trialBrowser(path) {
  /** @type {Overview} */
  let overview;
  let order = { key: "id", descending: true };
  let shownRevision = "";
  /** @type {AbortController | undefined} */
  let loading;

  const pages = pager("Pages of trials", request);
  const states = stateFilter(
    ["completed", "failed", "running", "queued", "abandoned"],
    pages.restart,
  );
  const typedFilter = html("input", {
    type: "search",
    class: "typed-filter",
    placeholder: "feasible = true AND metrics.gain > 85",
    spellcheck: "false",
    autocapitalize: "off",
    onchange: applyTypedFilter,
  });
  let appliedFilter = "";
  const table = trialTable("Trials", (key) => {
    const bestFirst = key === "value" && maximizes(overview.session.spec);
    order = { key, descending: key === order.key ? !order.descending : bestFirst };
    pages.restart();
  });
  const refresh = button("Refresh", request);
  const status = html("span", { class: "hint" });
  const problem = errorNotice();

  function applyTypedFilter() {
    appliedFilter = typedFilter.value.trim();
    pages.restart();
  }

  function filter() {
    return [states.filter(), appliedFilter].filter(Boolean).join(" AND ");
  }

  /** When the best values come first, the feasible trials go before all that break a limit. */
  function orderBy() {
    const bestFirst = order.descending === maximizes(overview.session.spec);
    if (order.key === "value" && bestFirst) return "best";
    return order.key + (order.descending ? " desc" : "");
  }

  async function load() {
    loading?.abort();
    const { signal } = (loading = new AbortController());
    const { revision } = overview.session.progress;
    const query = {
      pageSize: PAGE_SIZE,
      pageToken: pages.token(),
      filter: filter(),
      orderBy: orderBy(),
      omitResiduals: "true",
    };
    try {
      const { trials, nextPageToken } = await call(`${path}/trials`, { query, signal });
      table.show(overview, trials, { order });
      pages.show(nextPageToken);
      shownRevision = revision;
      problem.clear();
    } catch (error) {
      if (signal.aborted) return;
      // A refused filter would be refused again, so only an outage leaves the table outdated.
      shownRevision = error instanceof ApiError && error.violation ? revision : "";
      problem.show(error, "The trials could not be loaded.");
    }
    loading = undefined;
    table.element.ariaBusy = null;
    showStaleness(shownRevision === "");
  }

  function request() {
    table.element.ariaBusy = "true";
    load();
  }

  /** @param {boolean} stale */
  function showStaleness(stale) {
    fill(status, stale && "The session has changed since this page was loaded.");
    enable(refresh, stale);
    refresh.hidden = !stale && document.activeElement !== refresh;
  }

  function isCheap() {
    if (order.key === "id" && !filter()) return true;
    const trials = resultsOf(overview.session.progress);
    const numbers = trials * overview.sample.variableCount;
    return trials <= MAX_TRIALS_RESCANNED && numbers <= MAX_NUMBERS_RESCANNED;
  }

  // Reloads an outdated table, or offers to if that would be costly or would disturb the user.
  function catchUp() {
    if (loading || shownRevision === overview.session.progress.revision) return;
    if (isCheap() && !table.isInUse()) return void load();
    showStaleness(true);
    followOpenTrial();
  }

  /** The rows are not reloaded while a trial's details are open, but that trial itself must be. */
  async function followOpenTrial() {
    const id = table.unfinishedOpenTrial();
    if (!id) return;
    try {
      table.showInDetails(await call(`${path}/trials/${id}`));
    } catch (error) {
      // The page's own poll reports an outage, and this is tried again after it.
      if (!(error instanceof ApiError)) throw error;
    }
  }

  refresh.hidden = true;
  const tools = [status, refresh, html("label", {}, "Filter", typedFilter), states.element];
  return {
    element: toolSection("Trials", tools, problem.element, table.element, pages.element),
    update(snapshot) {
      overview = snapshot.overview;
      catchUp();
    },
    catchUp,
    dispose: () => loading?.abort(),
  };
}
