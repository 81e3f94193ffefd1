// The panel with all terms of a learned model, in a table that can be sorted.

import { fill, html } from "../common/dom.js";
import { formatCount, formatNumber, MISSING } from "../common/format.js";
import { shortName } from "../common/names.js";
import { orderAfterClick, sortHeading } from "../common/sorting.js";
import { pager } from "../common/widgets.js";
import { byName, panel } from "./distribution_panel.js";
import { roundingOf } from "./interaction_bound.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Term } from "../server/distribution_messages.js" */

const PAGE_SIZE = 100;
const READING =
  "A variable stands as −1 for its smaller value or first option, and as +1 otherwise. " +
  "A term's strength is the size of its coefficient.";

/**
 * The constant moves no result against another, so it has no strength. Single precision lets
 * coefficients that differ only by the fit's rounding count as equal.
 * @param {Term} term
 */
const strengthOf = ({ variables, coefficient }) =>
  variables.length > 0 ? Math.fround(Math.abs(coefficient)) : 0;

/** @param {Term} term */
const productOf = ({ variables }) => variables.join(" · ");

/**
 * @typedef {object} Column
 * @property {string} style
 * @property {(term: Term, strongest: number) => Child} cell
 * @property {(one: Term, other: Term) => number} compare
 */

/** @type {Record<string, Column>} By heading. */
const COLUMNS = {
  Term: {
    style: "product",
    cell(term) {
      if (term.variables.length === 0) return html("em", { class: "muted" }, "constant");
      const variables = term.variables.map((name) => shortName(name, 32));
      return html("span", { title: productOf(term) }, productOf({ ...term, variables }));
    },
    compare: (one, other) => byName(productOf(one), productOf(other)),
  },
  Order: {
    style: "number",
    cell: ({ variables }) => String(variables.length),
    compare: (one, other) => one.variables.length - other.variables.length,
  },
  Coefficient: {
    style: "number",
    cell: ({ coefficient }) => formatNumber(coefficient),
    compare: (one, other) => Math.fround(one.coefficient) - Math.fround(other.coefficient),
  },
  Strength: {
    style: "",
    cell: (term, max) =>
      term.variables.length > 0 ? html("progress", { max, value: strengthOf(term) }) : MISSING,
    compare: (one, other) => strengthOf(one) - strengthOf(other),
  },
};

export function termPanel() {
  /** @type {Term[]} */
  let terms = [];
  let order = { key: "Strength", descending: true };
  const rows = html("div", { class: "scroller terms" });
  const pages = pager("Pages of terms", () => {
    draw();
    rows.scrollTop = 0;
  });
  rows.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    order = orderAfterClick(order, target.value, target.value === "Strength");
    pages.restart();
  });

  function draw() {
    const first = Number(pages.token());
    if (first >= terms.length) return pages.restart();
    const { compare } = COLUMNS[order.key];
    const sorted = terms.toSorted((a, b) => (order.descending ? compare(b, a) : compare(a, b)));
    const end = Math.min(first + PAGE_SIZE, terms.length);
    const strongest = terms.reduce((most, term) => Math.max(most, strengthOf(term)), 0);
    const columns = Object.entries(COLUMNS);
    const headings = columns.map(([key, { style }]) =>
      sortHeading(key, key, order, { class: style }),
    );
    /** @param {Term} term */
    const cells = (term) =>
      columns.map(([key, { style, cell }]) =>
        html("td", { class: style, "data-key": key }, cell(term, strongest)),
      );
    const lines = sorted.slice(first, end).map((term) => html("tr", {}, ...cells(term)));
    const head = html("thead", {}, html("tr", {}, ...headings));
    fill(rows, html("table", { "aria-label": "Terms" }, head, html("tbody", {}, ...lines)));
    const range = [first + 1, end, terms.length].map(formatCount);
    pages.show(end < terms.length ? String(end) : "", `${range[0]} to ${range[1]} of ${range[2]}`);
  }

  return panel("All terms", [rows, pages.element], ({ distribution: { model } }, reveal) => {
    if (!model?.polynomial.terms.length) return;
    const rounding = roundingOf(model);
    terms = model.polynomial.terms.map((term) =>
      Math.abs(term.coefficient) < rounding ? { ...term, coefficient: 0 } : term,
    );
    reveal(READING);
    draw();
  });
}
