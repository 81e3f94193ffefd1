// The form that changes a session's budget.

import { fill, html } from "./dom.js";
import { formatCount, formatSeconds, secondsOf } from "./format.js";
import { dialog } from "./widgets.js";

/** @import { Budget, Session } from "./messages.js" */

/**
 * @typedef {object} BudgetField
 * @property {keyof Budget} name
 * @property {string} label
 * @property {import("./dom.js").Attributes} range
 * @property {(session: Session) => string} standing
 * @property {(number: number) => string | number} encode
 */

/** @type {BudgetField[]} */
const BUDGET_FIELDS = [
  {
    name: "maxEvaluations",
    label: "Evaluations",
    range: { min: 1, step: 1 },
    standing: ({ progress }) => `${formatCount(progress.evaluations)} are spent.`,
    encode: (number) => number,
  },
  {
    name: "target",
    label: "Target value",
    range: { step: "any" },
    standing: ({ progress: { bestValue } }) =>
      bestValue === undefined ? "There is no best value yet." : `The best is ${bestValue}.`,
    encode: (number) => number,
  },
  {
    name: "maxDuration",
    label: "Time limit in seconds",
    range: { min: 0, step: "any" },
    standing: ({ progress }) => `${formatSeconds(secondsOf(progress.elapsed))} have elapsed.`,
    encode: (number) => `${number.toFixed(3)}s`,
  },
];

/** @param {(mask: string[], body: object, problem: HTMLElement) => Promise<boolean>} change */
export function budgetDialog(change) {
  const fields = BUDGET_FIELDS.map((field) => ({
    ...field,
    input: html("input", { type: "number", placeholder: "No limit", ...field.range }),
    hint: html("p", { class: "hint" }),
  }));
  const problem = html("p", { class: "notice bad", role: "alert" });

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    // Only what was edited, so that a change made elsewhere in the meantime stays.
    const edited = fields.filter(({ input }) => input.value !== input.defaultValue);
    const budget = Object.fromEntries(
      edited
        .filter(({ input }) => input.value !== "")
        .map(({ name, input, encode }) => [name, encode(input.valueAsNumber)]),
    );
    const mask = edited.map(({ name }) => `budget.${name}`);
    if (mask.length === 0 || (await change(mask, { budget }, problem))) element.close();
  }

  const form = html(
    "form",
    { class: "stack", onsubmit: save },
    html("p", { class: "muted" }, "A session stops at the first limit it meets."),
    ...fields.map(({ label, input, hint }) =>
      html("div", { class: "entry" }, html("label", { class: "field" }, label, input), hint),
    ),
    problem,
    html("div", {}, html("button", { class: "primary" }, "Save")),
  );
  const { element, open } = dialog("Budget", form);
  return {
    element,
    /** @param {Session} session */
    open(session) {
      for (const { name, input, hint, standing } of fields) {
        const limit = session.budget?.[name];
        input.defaultValue = limit === undefined ? "" : String(parseFloat(String(limit)));
        fill(hint, standing(session));
      }
      form.reset();
      fill(problem);
      open();
      fields[0].input.focus();
      fields[0].input.select();
    },
  };
}
