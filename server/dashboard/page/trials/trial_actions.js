// The controls in a trial's details: retract the trial, or start a design from its point.

import { html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { button } from "../common/widgets.js";
import { needing } from "../server/caller.js";
import { hasResult } from "./trial_details.js";

/** @import { Trial } from "../server/messages.js" */

const CONSEQUENCE =
  "The trial stays on record, but the best point, the plots and the search go on without its " +
  "result. This cannot be undone.";

/**
 * @param {(trial: Trial, reason: string) => Promise<void>} retract Throws if it is refused.
 * @param {(trial: Trial) => void} startDesign
 */
export function trialActions(retract, startDesign) {
  /** @type {Trial} */
  let trial;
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
    buttons: [design, ask].map((control) => needing("worker", control)),
    form,
    /** @param {Trial} current A trial that has just been opened, or has changed while open. */
    show(current) {
      const isTyping = form.checkVisibility() && current.id === trial.id && hasResult(current);
      trial = current;
      if (!isTyping) showForm(false);
    },
  };
}

/** @typedef {ReturnType<typeof trialActions>} TrialActions */
