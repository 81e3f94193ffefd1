// The form that adds a design of the user's own to a session's queue.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { shorten } from "../common/format.js";
import { formulaCode } from "../common/formulas.js";
import { TypingError } from "../common/typed_numbers.js";
import { entryOf } from "../common/values.js";
import { dialog } from "../common/widgets.js";
import { ApiError, call, sessionPath } from "../server/api.js";
import { designField } from "./design_field.js";
import { enqueueDesign, newRequestId } from "./design_queue.js";

/** @import { Session, Trial, Value } from "../server/messages.js" */

/**
 * A sentence that names the values which the server has dropped from a design, or "" if there are
 * none. Only the server can tell which parameters are inactive, so this reads the stored trial.
 * @param {Session} session
 * @param {Record<string, Value>} sent
 * @param {string} trialId
 */
async function droppedValues({ id, spec }, sent, trialId) {
  const conditional = spec.parameters.filter(({ name, when }) => when && entryOf(sent, name));
  if (conditional.length === 0) return "";
  try {
    /** @type {Trial} */
    const { params } = await call(`${sessionPath(id)}/trials/${trialId}`);
    const names = conditional.map(({ name }) => name).filter((name) => !entryOf(params, name));
    return names.length > 0 ? ` Ignored as inactive: ${shorten(names.join(", "), 200)}.` : "";
  } catch (error) {
    // The design is stored all the same, and the page's own poll reports an outage.
    if (!(error instanceof ApiError)) throw error;
    return "";
  }
}

/**
 * The rules that a design must keep, or nothing if there are none.
 * @param {string[]} rules
 */
function ruleList(rules) {
  const items = rules.map((rule) => html("li", {}, formulaCode(rule)));
  const list = html("ul", { class: "rule-list", "aria-label": "Rules" }, ...items);
  const lead = html("p", { class: "muted" }, "The design must keep these rules:");
  return rules.length > 0 ? [html("div", { class: "entry" }, lead, list)] : [];
}

/** @param {() => void} onChanged */
export function designDialog(onChanged) {
  /** @type {Session} */
  let session;
  /** @type {ReturnType<typeof designField>[]} */
  let fields = [];
  // The id changes only with the form, so a double click adds one draw to a noisy session, not two.
  let requestId = "";
  const source = html("p", { class: "muted" });
  const entries = html("div", { class: "stack" });
  const outcome = html("p", { class: "notice", role: "status" });
  const problem = errorNotice();

  function clearNotices() {
    fill(outcome);
    problem.clear();
    for (const field of fields) field.showProblem("");
  }

  function noteEdit() {
    requestId = newRequestId();
    fill(outcome);
  }

  /** Gives the point, or marks each field that cannot be read and gives undefined. */
  function readParams() {
    /** @type {[string, Value][]} */
    const values = [];
    let firstUnread;
    for (const field of fields) {
      try {
        const value = field.read();
        if (value) values.push([field.name, value]);
      } catch (error) {
        if (!(error instanceof TypingError)) throw error;
        field.showProblem(error.message);
        firstUnread ??= field;
      }
    }
    firstUnread?.focus();
    return firstUnread ? undefined : Object.fromEntries(values);
  }

  /** @param {unknown} error */
  function showRefusal(error) {
    const violation = error instanceof ApiError ? error.violation : undefined;
    // A rule concerns the whole point, and no single field.
    if (violation?.field === "designs[0].params") {
      return problem.show(`These values ${violation.description}.`);
    }
    const field = fields.find(({ name }) =>
      violation?.field.startsWith(`designs[0].params["${name}"]`),
    );
    if (!violation || !field) return problem.showRefusal(error);
    field.showProblem(`${field.name}: ${violation.description}`);
    field.focus();
  }

  /** @param {Event} event */
  async function add(event) {
    event.preventDefault();
    clearNotices();
    const params = readParams();
    if (!params) return;
    let answer;
    try {
      answer = await enqueueDesign(session, params, requestId);
    } catch (error) {
      showRefusal(error);
      return problem.element.scrollIntoView({ block: "nearest" });
    }
    const { trialId, tone, text } = answer;
    const dropped = await droppedValues(session, params, trialId);
    outcome.className = `notice ${tone}`;
    fill(outcome, text + dropped);
    outcome.scrollIntoView({ block: "nearest" });
    onChanged();
  }

  const form = html(
    "form",
    { class: "stack", onsubmit: add, oninput: noteEdit },
    source,
    entries,
    problem.element,
    outcome,
    html("div", {}, html("button", { class: "primary" }, "Add to the queue")),
  );
  const { element, open } = dialog("Add a design", form);

  return {
    element,
    /** @param {Session} current */
    update: (current) => void (session = current),
    /** @param {Trial | undefined} trial The form starts with its point. */
    open(trial = session.bestTrial ?? session.nearestTrial) {
      fields = session.spec.parameters.map((parameter) =>
        designField(parameter, trial ? entryOf(trial.params, parameter.name) : parameter.initial),
      );
      entries.replaceChildren(...fields.map((each) => each.element));
      entries.append(...ruleList(session.spec.rules));
      const origin = trial ? ` The fields start with the point of trial ${trial.id}.` : "";
      fill(source, `Your design is evaluated before any new point of the search.${origin}`);
      noteEdit();
      clearNotices();
      open();
      fields[0].focus();
    },
  };
}
