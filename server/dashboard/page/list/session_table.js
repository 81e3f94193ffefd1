// The table of sessions.

import { html } from "../common/dom.js";
import { formatError } from "../common/estimate.js";
import { counted, formatCount, formatSeconds, formatTime } from "../common/format.js";
import {
  elapsedAt,
  formatBestValue,
  formatGoal,
  hasSeveralObjectives,
  stoppedEarlyOf,
} from "../common/goal.js";
import { learnNames } from "../common/names.js";
import { sortHeading } from "../common/sorting.js";
import { needing } from "../server/caller.js";
import { activityBadge, leasesEnded } from "../sessions/activity.js";
import { labelButtons } from "../sessions/labels.js";
import { formatNearest } from "../sessions/limit_list.js";
import { goalNames } from "../sessions/session_names.js";
import { budgetBar } from "../sessions/summary_view.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Session } from "../server/messages.js" */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} [key] One of ListSessions.order_by. Unset: the column cannot be sorted.
 * @property {string} style
 * @property {(session: Session, time: string) => Child} cell
 */

/** @type {(content: Child, note: Child) => HTMLElement} */
const noted = (content, note) =>
  html("div", {}, content, note && html("p", { class: "hint" }, note));

/** @param {string} id */
export const sessionLink = (id) => html("a", { href: `#/sessions/${encodeURIComponent(id)}` }, id);

/**
 * What the session has found: its best value, or the size of its front.
 * @param {Session} session
 */
export function outcomeOf(session) {
  const { spec, progress } = session;
  if (hasSeveralObjectives(spec)) {
    return noted(`front of ${formatCount(progress.frontSize)}`, formatNearest(progress));
  }
  const error = progress.bestEstimate && (formatError(progress.bestEstimate) || "not confirmed");
  return noted(formatBestValue(session), error || formatNearest(progress));
}

/** @param {Session} session */
function nameCell(session) {
  const { id, spec, chosenAlgorithm, progress } = session;
  const pick = { type: "checkbox", value: id, "aria-label": `Compare ${id}` };
  const edit = { class: "link edit", value: id, "aria-label": `Edit the labels of ${id}` };
  const about = html(
    "div",
    {},
    sessionLink(id),
    html("p", { class: "hint wide" }, `${formatGoal(spec)} · ${chosenAlgorithm}`),
    html("p", { class: "hint phone" }, counted(progress.evaluations, "evaluation")),
    labelButtons(session, needing("worker", html("button", edit, "Edit labels"))),
  );
  const box = html("label", { title: "Tick two sessions to compare them" }, html("input", pick));
  return html("div", { class: "picked-name" }, box, about);
}

/** @type {Column[]} */
const COLUMNS = [
  { heading: "Session", key: "id", style: "name", cell: nameCell },
  {
    heading: "State",
    key: "state",
    style: "",
    cell: (session, time) =>
      noted(activityBadge(session, time), session.unfinishedForkOf && "unfinished fork"),
  },
  { heading: "Best", key: "value", style: "number outcome", cell: outcomeOf },
  {
    heading: "Evaluations",
    key: "evaluations",
    style: "number wide",
    cell(session) {
      const limit = session.budget?.maxEvaluations;
      const rest = limit && html("span", { class: "muted" }, ` / ${formatCount(limit)}`);
      const stopped = stoppedEarlyOf(session.progress);
      const note =
        stopped > 0 && html("p", { class: "hint" }, `${formatCount(stopped)} stopped early`);
      const count = formatCount(session.progress.evaluations);
      return html("div", {}, count, rest, budgetBar(session), note);
    },
  },
  {
    heading: "Running",
    style: "number wide",
    cell: (session, time) =>
      noted(formatCount(session.progress.running), leasesEnded(session, time) && "lease ended"),
  },
  {
    heading: "Failed",
    style: "number wide",
    cell: ({ progress: { failed, retracted } }) =>
      noted(formatCount(failed), retracted !== "0" && `${formatCount(retracted)} retracted`),
  },
  {
    heading: "Elapsed",
    style: "number wider",
    cell: (session, time) => formatSeconds(elapsedAt(session, time)),
  },
  {
    heading: "Last change",
    key: "update_time",
    style: "number wider muted",
    cell: ({ updateTime }) => formatTime(updateTime),
  },
];

/**
 * Its controls have no listeners. The value of a checkbox or of an "edit" button is a session's id.
 * @param {Session[]} sessions
 * @param {import("../common/sorting.js").Order} order
 * @param {string} time By the server's clock.
 */
export function sessionTable(sessions, order, time) {
  for (const { id, spec, labels } of sessions) {
    learnNames([id, ...goalNames(spec), ...Object.entries(labels).flat()]);
  }
  const headings = COLUMNS.map(({ heading, key, style }) =>
    sortHeading(heading, key, order, { class: style }),
  );
  const rows = sessions.map((session) =>
    html(
      "tr",
      { "data-key": session.id },
      ...COLUMNS.map(({ style, cell }) => html("td", { class: style }, cell(session, time))),
    ),
  );
  return html(
    "table",
    { class: "sessions", "aria-label": "Sessions" },
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...rows),
  );
}
