// The controls in a trial's details: retract the trial, start a design from its point, or run a
// trial that was stopped early to its end.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { button, singleButton } from "../common/widgets.js";
import { needing } from "../server/caller.js";
import { newRequestId } from "./design_queue.js";
import { hasResult } from "./trial_details.js";

/** @import { Trial } from "../server/messages.js" */
/** @import { Outcome } from "./design_queue.js" */

const CONSEQUENCE =
  "The trial stays on record, but the best point, the plots and the search go on without its " +
  "result. This cannot be undone.";

/**
 * @param {(trial: Trial, reason: string) => Promise<void>} retract Throws if it is refused.
 * @param {(trial: Trial) => void} startDesign
 * @param {(trial: Trial, requestId: string) => Promise<Outcome>} enqueue Throws if it is refused.
 */
export function trialActions(retract, startDesign, enqueue) {
  /** @type {Trial} */
  let trial;
  // The id changes only with the trial, so a second click adds no second draw to a noisy session.
  let requestId = "";
  const queued = html("p", { class: "notice", role: "status" });
  const notQueued = errorNotice();
  const finish = singleButton("Run to the end", runToEnd);
  const reason = html("input", { autocomplete: "off" });
  const problem = errorNotice();
  const design = button("Add a design from this", () => startDesign(trial));
  const ask = button("Retract", () => {
    showForm(true);
    reason.focus();
  });
  const cancel = button("Cancel", () => {
    showForm(false);
    ask.focus();
  });
  const confirm = html("button", { class: "primary" }, "Retract the result");
  const form = html(
    "form",
    { class: "stack", hidden: true, onsubmit: submit },
    html(
      "div",
      { class: "entry" },
      html("label", { class: "field" }, "Why is this result wrong?", reason),
      html("p", { class: "hint" }, CONSEQUENCE),
    ),
    problem.element,
    html("div", { class: "row" }, confirm, cancel),
  );

  async function runToEnd() {
    const asked = trial;
    notQueued.clear();
    try {
      const { tone, text } = await enqueue(asked, requestId);
      if (trial.id !== asked.id) return;
      queued.className = `notice ${tone}`;
      fill(queued, text);
      queued.scrollIntoView({ block: "nearest" });
    } catch (error) {
      notQueued.showRefusal(error);
      notQueued.element.scrollIntoView({ block: "nearest" });
    }
  }

  /** @param {boolean} shown */
  function showForm(shown) {
    form.hidden = !shown;
    ask.hidden = shown || !hasResult(trial);
    form.reset();
    problem.clear();
    if (shown) form.scrollIntoView({ block: "nearest" });
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    problem.clear();
    try {
      await retract(trial, reason.value.trim());
      // The form is about to go, and the keyboard's focus must not go with it.
      design.focus();
    } catch (error) {
      problem.showRefusal(error);
      form.scrollIntoView({ block: "nearest" });
    }
  }

  return {
    buttons: [finish, design, ask].map((control) => needing("worker", control)),
    panels: [queued, notQueued.element, form],
    /** @param {Trial} current A trial that has just been opened, or has changed while open. */
    show(current) {
      const isTyping = form.checkVisibility() && current.id === trial.id && hasResult(current);
      if (current.id !== trial?.id) {
        requestId = newRequestId();
        fill(queued);
        notQueued.clear();
      }
      trial = current;
      finish.hidden = !trial.stoppedEarly;
      if (!isTyping) showForm(false);
    },
  };
}

/** @typedef {ReturnType<typeof trialActions>} TrialActions */
