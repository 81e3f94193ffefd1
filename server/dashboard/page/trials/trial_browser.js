// The live page's section of trials: a table with pages, which the server sorts and filters.

import { fill, html, toolSection } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { maximizes, resultsOf } from "../common/goal.js";
import { orderAfterClick, orderText } from "../common/sorting.js";
import { allOf, button, chooser, enable, pager, typedFilter } from "../common/widgets.js";
import { ApiError, call } from "../server/api.js";
import { enqueueDesign } from "./design_queue.js";
import { trialActions } from "./trial_actions.js";
import { objectiveKey } from "./trial_columns.js";
import { hasResult, isRetracted } from "./trial_details.js";
import { trialDialog } from "./trial_dialog.js";
import { trialTable } from "./trial_table.js";

/** @import { Overview, Trial } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */

export const PAGE_SIZE = 15;
// A sort or a filter makes the server read the whole session. Beyond these sizes the table is
// therefore reloaded only on request. They were not tuned.
const MAX_TRIALS_RESCANNED = 5000;
const MAX_NUMBERS_RESCANNED = 500_000;

/** The entries of the State menu, by the filter that each stands for. */
const STATES = {
  "": "all",
  "feasible = true": "feasible",
  "state = completed AND feasible = false AND stopped_early = false": "infeasible",
  "state = completed AND stopped_early = true": "stopped early",
  ...Object.fromEntries(
    ["completed", "failed", "running", "queued", "abandoned", "retracted"].map((state) => [
      `state = ${state}`,
      state,
    ]),
  ),
};

/**
 * @param {string} path The session's path in the API.
 * @param {() => void} onChanged
 * @param {(trial: Trial) => void} startDesign Opens the form for a design, at that trial's point.
 * @param {ReturnType<typeof import("../curves/curve_source.js").curveSource>} curves
 */
export function trialBrowser(path, onChanged, startDesign, curves) {
  /** @type {Overview} */
  let overview;
  let order = { key: "id", descending: true };
  let shownRevision = "";
  /** @type {AbortController | undefined} */
  let loading;

  const pages = pager("Pages of trials", request);
  const states = chooser("State", STATES, pages.restart);
  const typed = typedFilter("metrics.gain > 85 AND id > 100", pages.restart);
  const details = trialDialog(curves.loadCurve, trialActions(retract, startDesign, runToEnd));
  const table = trialTable("Trials", details, sortBy);
  const refresh = button("Refresh", request);
  const status = html("span", { class: "hint" });
  const problem = errorNotice();

  /** @param {string} key */
  function sortBy(key) {
    const isMaximized = overview.session.spec.objectives.some(
      (each, i) => objectiveKey(each, i) === key && each.direction === "DIRECTION_MAXIMIZE",
    );
    order = orderAfterClick(order, key, isMaximized);
    pages.restart();
  }

  /**
   * @param {Trial} trial
   * @param {string} reason
   */
  async function retract({ id }, reason) {
    const body = { trialIds: [id], reason, sessionUid: overview.session.uid };
    await call(`${path}/trials:retract`, { body });
    onChanged();
  }

  /**
   * @param {Trial} trial
   * @param {string} requestId
   */
  async function runToEnd({ params }, requestId) {
    const outcome = await enqueueDesign(overview.session, params, requestId);
    onChanged();
    return outcome;
  }

  function filter() {
    return allOf(states.value(), typed.filter());
  }

  /** When the best values come first, the feasible trials go before all that break a limit. */
  function orderBy() {
    const bestFirst = order.descending === maximizes(overview.session.spec);
    if (order.key === "value" && bestFirst) return "best";
    return orderText(order);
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
      /** @type {{trials: Trial[], nextPageToken: string}} */
      const { trials, nextPageToken } = await call(`${path}/trials`, { query, signal });
      table.show(overview, trials, { order });
      if (trials.some(({ lastMeasurement }) => lastMeasurement)) curves.noteMeasurement();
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
    const trial = details.openTrial();
    if (trial && !hasResult(trial) && !isRetracted(trial)) reloadOpenTrial();
  }

  /** The rows are not reloaded while a trial's details are open, but that trial itself must be. */
  async function reloadOpenTrial() {
    const id = details.openTrial()?.id;
    if (!id) return;
    try {
      const trial = await call(`${path}/trials/${id}`);
      if (trial.lastMeasurement) curves.noteMeasurement();
      details.refresh(trial);
    } catch (error) {
      // The page's own poll reports an outage, and this is tried again after it.
      if (!(error instanceof ApiError)) throw error;
    }
  }

  refresh.hidden = true;
  const tools = [status, refresh, typed.element, states.element];
  const parts = [problem, table, pages, details].map(({ element }) => element);
  return {
    element: toolSection("Trials", tools, ...parts),
    /** @param {Snapshot} snapshot */
    update(snapshot) {
      details.update(snapshot);
      const retractedBefore = overview?.session.progress.retracted;
      overview = snapshot.overview;
      if (overview.session.progress.retracted === retractedBefore) return catchUp();
      // A retracted result must not stay on show, even in a table that is in use or slow to load.
      load();
      reloadOpenTrial();
    },
    catchUp,
    open: details.open,
    dispose() {
      loading?.abort();
      details.dispose();
    },
  };
}
