// The form that adds a design of the user's own to a session's queue.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { stateName } from "../common/format.js";
import { TypingError } from "../common/typed_numbers.js";
import { dialog } from "../common/widgets.js";
import { ApiError, call, sessionPath } from "../server/api.js";
import { designField } from "./design_field.js";

/** @import { Acknowledgement, Progress, Session, Trial, Value } from "../server/messages.js" */

// crypto.randomUUID is missing from a page that comes over plain HTTP from another machine.
const newRequestId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * The notice that says what has become of the design.
 * @param {{acknowledgements: Acknowledgement[], progress: Progress}} answer
 * @returns {[tone: string, text: string]}
 */
function outcomeOf({ acknowledgements: [{ trialId, state, repeated }], progress }) {
  if (repeated) {
    const trial = `trial ${trialId} (${stateName(state)})`;
    return ["warning", `Nothing was added: ${trial} is already at this point.`];
  }
  const queued = `Queued as trial ${trialId}`;
  if (progress.state === "SESSION_STATE_ACTIVE") return ["good", `${queued}.`];
  return ["warning", `${queued}, but it waits while the session is ${stateName(progress.state)}.`];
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
        values.push([field.name, field.read()]);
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
    const body = { designs: [{ params }], requestId, sessionUid: session.uid };
    let answer;
    try {
      answer = await call(`${sessionPath(session.id)}/trials:enqueue`, { body });
    } catch (error) {
      return showRefusal(error);
    }
    const [tone, text] = outcomeOf(answer);
    outcome.className = `notice ${tone}`;
    fill(outcome, text);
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
        designField(parameter, trial ? trial.params[parameter.name] : parameter.initial),
      );
      entries.replaceChildren(...fields.map((field) => field.element));
      const origin = trial ? ` The fields start with the point of trial ${trial.id}.` : "";
      fill(source, `Your design is evaluated before any new point of the search.${origin}`);
      noteEdit();
      clearNotices();
      open();
      fields[0].focus();
    },
  };
}
