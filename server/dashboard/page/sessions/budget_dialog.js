// The form that changes a session's budget.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { counted, formatCount, formatSeconds } from "../common/format.js";
import { elapsedAt, hasSeveralObjectives } from "../common/goal.js";
import { parseCount, parseReal, parseSeconds, TypingError } from "../common/typed_numbers.js";
import { dialog } from "../common/widgets.js";
import { serverTime } from "../server/server_clock.js";

/** @import { ErrorNotice } from "../common/error_notice.js" */
/** @import { Budget, Session } from "../server/messages.js" */

/**
 * @typedef {object} BudgetField
 * @property {keyof Budget} name
 * @property {string} label
 * @property {(session: Session) => string} usage A sentence on how much of this limit is used.
 * @property {(text: string) => string | number} encode Throws a TypingError.
 */

/** @type {BudgetField[]} */
const BUDGET_FIELDS = [
  {
    name: "maxEvaluations",
    label: "Evaluations",
    usage: ({ progress }) => `${formatCount(progress.evaluations)} spent so far.`,
    encode: parseCount,
  },
  {
    name: "target",
    label: "Target value",
    usage: ({ progress: { bestValue } }) =>
      bestValue === undefined ? "There is no best value yet." : `The best is ${bestValue}.`,
    encode: parseReal,
  },
  {
    name: "maxDuration",
    label: "Time limit",
    usage(session) {
      const elapsed = formatSeconds(elapsedAt(session, serverTime()));
      return `${elapsed} elapsed so far. Write a time such as 90s, 45m or 1h30m.`;
    },
    encode: (text) => `${parseSeconds(text).toFixed(9)}s`,
  },
  {
    name: "maxStall",
    label: "Stall limit",
    usage: ({ progress }) =>
      `${counted(progress.stall, "evaluation")} since the last gain. ` +
      "The session stops after this many in a row without a gain.",
    encode: parseCount,
  },
];

/** @param {(mask: string[], fields: object, problem: ErrorNotice) => Promise<boolean>} change */
export function budgetDialog(change) {
  /** @type {Session} */
  let session;
  const fields = BUDGET_FIELDS.map((field) => ({
    ...field,
    input: html("input", { placeholder: "No limit", autocomplete: "off", spellcheck: "false" }),
    hint: html("p", { class: "hint" }),
  }));
  const problem = errorNotice();

  function clearProblem() {
    problem.clear();
    for (const { input } of fields) input.ariaInvalid = null;
  }

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    clearProblem();
    // Only edited fields are sent, so that a change made elsewhere in the meantime is kept.
    const edited = fields.filter(({ input }) => input.value !== input.defaultValue);
    /** @type {Record<string, string | number>} */
    const budget = {};
    for (const { name, label, input, encode } of edited) {
      try {
        if (input.value.trim() !== "") budget[name] = encode(input.value);
      } catch (error) {
        if (!(error instanceof TypingError)) throw error;
        input.ariaInvalid = "true";
        input.focus();
        return problem.show(error, `${label}:`);
      }
    }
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
    problem.element,
    html("div", {}, html("button", { class: "primary" }, "Save")),
  );
  const { element, open } = dialog("Budget", form);

  function showUsage() {
    for (const { name, hint, usage } of fields) {
      fill(hint, usage(session));
      // A front has thresholds in place of a target.
      const isUnsuited = name === "target" && hasSeveralObjectives(session.spec);
      hint.closest(".entry")?.toggleAttribute("hidden", isUnsuited);
    }
  }

  return {
    element,
    /** @param {Session} current */
    update(current) {
      session = current;
      showUsage();
    },
    open() {
      const { budget = {} } = session;
      for (const { name, input } of fields) input.defaultValue = String(budget[name] ?? "");
      form.reset();
      showUsage();
      clearProblem();
      open();
      fields[0].input.focus();
      fields[0].input.select();
    },
  };
}
