// The table of the front's members. A click on a row chooses that design.

import { fill, html } from "../common/dom.js";
import { counted, formatCount } from "../common/format.js";
import { shortName } from "../common/names.js";
import { pager } from "../common/widgets.js";
import { parameterColumns } from "../trials/trial_columns.js";
import { formatMemberValue } from "./design_card.js";
import { objectiveDimensions } from "./trial_rows.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Overview } from "../server/messages.js" */
/** @import { Front, FrontMember } from "./front_messages.js" */
/** @typedef {{heading: string, style?: string, cell: (member: FrontMember) => Child}} Column */

const PAGE_SIZE = 10;

/** @param {string} id */
export const chooseButton = (id) =>
  html("button", { class: "link", value: id, "aria-label": `Choose trial ${id}` }, id);

/**
 * @param {Overview} overview
 * @param {FrontMember[]} members
 * @returns {Column[]}
 */
function columnsOf(overview, members) {
  const { noisy, objectives } = overview.session.spec;
  /** @type {Column} */
  const results = { heading: "Results", style: "number", cell: (member) => member.results };
  /** @type {Column} */
  const thresholds = {
    heading: "Thresholds",
    cell: ({ beyondThresholds: beyond }) =>
      html("span", { class: `badge ${beyond ? "warning" : "good"}` }, beyond ? "beyond" : "within"),
  };
  const trials = members.map(({ trial }) => trial);
  return [
    { heading: "Trial", cell: ({ trial }) => chooseButton(trial.id) },
    ...objectiveDimensions(overview).map((objective, i) => ({
      heading: objective.name,
      style: "number objective",
      cell: (/** @type {FrontMember} */ member) => formatMemberValue(member, objective, i),
    })),
    ...(noisy ? [results] : []),
    ...(objectives.some(({ threshold }) => threshold !== undefined) ? [thresholds] : []),
    ...parameterColumns(overview, trials).map(({ heading, style, cell }) => ({
      heading,
      style,
      cell: (/** @type {FrontMember} */ { trial }) => cell(trial),
    })),
  ];
}

/** @param {import("./selection.js").Selection} selection */
export function frontTable(selection) {
  /** @type {{overview: Overview, front: Front, chosenId: string}} */
  let shown;
  const rows = html("div", { class: "card flush scroller trials members" });
  const remark = html("p", { class: "hint" });
  const pages = pager("Pages of the front", draw);
  rows.addEventListener("click", ({ target }) => {
    const id = target instanceof Element && target.closest("tbody tr")?.getAttribute("data-key");
    if (id) selection.choose(id);
  });

  function draw() {
    const { overview, front, chosenId } = shown;
    const listed = front.members.filter(({ trial }) => selection.isBrushed(trial.id));
    const first = Number(pages.token());
    if (first > 0 && first >= listed.length) return pages.restart();
    const page = listed.slice(first, first + PAGE_SIZE);
    const end = first + page.length;
    const range = [first + 1, end, listed.length].map(formatCount);
    pages.show(end < listed.length ? String(end) : "", `${range[0]} to ${range[1]} of ${range[2]}`);

    const count = formatCount(front.members.length);
    const spread = `These are ${count} of ${counted(front.size, "member")}, from all over.`;
    const brushed = `The parallel coordinates select ${formatCount(listed.length)} of ${count}.`;
    const isSpread = front.members.length < Number(front.size);
    fill(remark, [isSpread && spread, selection.isBrushing() && brushed].filter(Boolean).join(" "));

    const columns = columnsOf(overview, page);
    const headings = columns.map(({ heading, style }) =>
      html("th", { class: style, title: heading }, shortName(heading, 32)),
    );
    const lines = page.map((member) =>
      html(
        "tr",
        { "data-key": member.trial.id, "aria-current": String(member.trial.id === chosenId) },
        ...columns.map(({ style, cell }) => html("td", { class: style }, cell(member))),
      ),
    );
    const head = html("thead", {}, html("tr", {}, ...headings));
    fill(rows, html("table", { "aria-label": "Front" }, head, html("tbody", {}, ...lines)));
  }

  const foot = html("div", { class: "row spread" }, remark, pages.element);
  return {
    element: html("div", { class: "stack" }, rows, foot),
    /** @type {(overview: Overview, front: Front, chosenId: string) => void} */
    show(overview, front, chosenId) {
      shown = { overview, front, chosenId };
      draw();
    },
  };
}
