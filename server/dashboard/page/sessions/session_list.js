// The dashboard's first page: the list of sessions, or advice on starting one if there is none.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { formatError } from "../common/estimate.js";
import { counted, formatCount, formatSeconds, formatTime } from "../common/format.js";
import {
  elapsedAt,
  formatBestValue,
  formatGoal,
  hasSeveralObjectives,
  lacksWorker,
} from "../common/goal.js";
import { allOf, badge, copyButton, pager, stateFilter, typedFilter } from "../common/widgets.js";
import { ApiError, call } from "../server/api.js";
import { poll } from "../server/poll.js";
import { serverTime } from "../server/server_clock.js";
import { labelButtons } from "./labels.js";
import { formatNearest } from "./limit_list.js";
import { budgetBar } from "./summary_view.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Session } from "../server/messages.js" */

const PAGE_SIZE = 25;

const FIRST_SESSION = `import natgrad as ng

client = ng.connect("127.0.0.1:7070")
space = {"x": ng.Vector(5, lower=-5, upper=5)}
session = client.create_session("first", space, max_evaluations=500)
session.optimize(lambda trial: ((trial["x"] - 1) ** 2).sum())`;

const FIRST_JOB = `natgrad create job.toml --server 127.0.0.1:7070
natgrad worker job.toml --server 127.0.0.1:7070`;

/** @type {(content: Child, note: Child) => HTMLElement} */
const noted = (content, note) =>
  html("div", {}, content, note && html("p", { class: "hint" }, note));

/** @param {Session} session */
function stateNote(session) {
  if (session.unfinishedForkOf) return "unfinished fork";
  return lacksWorker(session, serverTime()) && "needs a worker";
}

/** @type {[heading: string, style: string, cell: (session: Session) => Child][]} */
const COLUMNS = [
  [
    "Session",
    "name",
    (session) => {
      const { id, spec, chosenAlgorithm, progress } = session;
      return html(
        "div",
        {},
        html("a", { href: `#/sessions/${encodeURIComponent(id)}` }, id),
        html("p", { class: "hint wide" }, `${formatGoal(spec)} · ${chosenAlgorithm}`),
        html("p", { class: "hint phone" }, counted(progress.evaluations, "evaluation")),
        labelButtons(session),
      );
    },
  ],
  ["State", "", (session) => noted(badge(session.progress.state), stateNote(session))],
  [
    "Best value",
    "number",
    (session) => {
      if (hasSeveralObjectives(session.spec)) {
        const { progress } = session;
        return noted(`front of ${formatCount(progress.frontSize)}`, formatNearest(progress));
      }
      const estimate = session.progress.bestEstimate;
      const error = estimate && (formatError(estimate) || "not confirmed");
      return noted(formatBestValue(session), error || formatNearest(session.progress));
    },
  ],
  [
    "Evaluations",
    "number wide",
    (session) => {
      const limit = session.budget?.maxEvaluations;
      const rest = limit && html("span", { class: "muted" }, ` / ${formatCount(limit)}`);
      return html("div", {}, formatCount(session.progress.evaluations), rest, budgetBar(session));
    },
  ],
  ["Running", "number wide", ({ progress }) => formatCount(progress.running)],
  [
    "Failed",
    "number wide",
    ({ progress: { failed, retracted } }) =>
      noted(formatCount(failed), retracted !== "0" && `${formatCount(retracted)} retracted`),
  ],
  ["Elapsed", "number wider", (session) => formatSeconds(elapsedAt(session, serverTime()))],
  ["Last change", "number wider muted", ({ updateTime }) => formatTime(updateTime)],
];

/** @param {Session[]} sessions */
function sessionTable(sessions) {
  const headings = COLUMNS.map(([heading, style]) => html("th", { class: style }, heading));
  const rows = sessions.map((session) =>
    html(
      "tr",
      { "data-key": session.id },
      ...COLUMNS.map(([, style, cell]) => html("td", { class: style }, cell(session))),
    ),
  );
  return html(
    "table",
    { class: "sessions", "aria-label": "Sessions" },
    html("thead", {}, html("tr", {}, ...headings)),
    html("tbody", {}, ...rows),
  );
}

function welcomeCard() {
  /** @type {(title: string, code: string) => HTMLElement[]} */
  const recipe = (title, code) => [
    html("div", { class: "row spread" }, html("h3", {}, title), copyButton("Copy", () => code)),
    html("pre", { tabindex: 0 }, code),
  ];
  return html(
    "div",
    { class: "card narrow", hidden: true },
    html("h1", {}, "No sessions yet"),
    html(
      "p",
      { class: "muted" },
      "Start one, and it appears here. If the server has another ",
      html("code", {}, "--listen"),
      " address, use that.",
    ),
    ...recipe("With a job file and your simulator", FIRST_JOB),
    ...recipe("From Python", FIRST_SESSION),
    html("p", {}, html("a", { href: "#/explorer" }, "Or explore the geometry of a small model")),
  );
}

/** @returns {import("../common/dom.js").View} */
export function sessionListView() {
  const pages = pager("Pages of sessions", () => polling.now());
  const states = stateFilter(["active", "paused", "stopped"], pages.restart);
  const typed = typedFilter("labels.team = rf", pages.restart);
  const problem = errorNotice();
  const rows = html("div", { class: "card flush scroller" });
  rows.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) typed.narrow(target.value);
  });
  const filters = html("div", { class: "row" }, typed.element, states.element);
  const list = html(
    "div",
    { class: "stack", hidden: true },
    html("div", { class: "row spread" }, html("h1", {}, "Sessions"), filters),
    problem.element,
    rows,
    pages.element,
  );
  const welcome = welcomeCard();

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const filter = allOf(states.filter(), typed.filter());
    const query = { pageSize: PAGE_SIZE, pageToken: pages.token(), filter };
    /** @type {{sessions: Session[], nextPageToken: string}} */
    const { sessions, nextPageToken } = await call("v1/sessions", { query, signal });
    list.hidden = sessions.length === 0 && !query.pageToken && !query.filter;
    welcome.hidden = !list.hidden;
    const nothing = html("p", { class: "empty" }, "No session matches.");
    fill(rows, sessions.length > 0 ? sessionTable(sessions) : nothing);
    pages.show(nextPageToken);
    problem.clear();
  }

  const polling = poll(async (signal) => {
    try {
      await load(signal);
    } catch (error) {
      if (!(error instanceof ApiError && error.violation?.field === "filter")) throw error;
      problem.show(error);
      fill(rows, html("p", { class: "empty" }, "Correct the filter, or clear it."));
    }
  });

  return { element: html("div", {}, list, welcome), dispose: polling.stop };
}
