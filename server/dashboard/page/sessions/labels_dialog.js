// The form that changes a session's labels.

import { html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { button, dialog } from "../common/widgets.js";
import { sortedLabels } from "./labels.js";

/** @import { ErrorNotice } from "../common/error_notice.js" */
/** @import { Session } from "../server/messages.js" */
/** @typedef {Map<string, string>} Labels */

/**
 * Applies only the user's edits to the current labels, so that a change made elsewhere while the
 * form was open is kept.
 * @param {Labels} current
 * @param {Labels} original What the form started with.
 * @param {Labels} edited
 */
function withEdits(current, original, edited) {
  const kept = [...current].filter(([key]) => edited.has(key) || !original.has(key));
  const changed = [...edited].filter(([key, value]) => original.get(key) !== value);
  return Object.fromEntries([...kept, ...changed]);
}

/** @type {(name: string, value: string) => HTMLInputElement} */
const textInput = (name, value) =>
  html("input", { "aria-label": name, placeholder: name, value, autocapitalize: "off" });

/** @param {(mask: string[], fields: object, problem: ErrorNotice) => Promise<boolean>} change */
export function labelsDialog(change) {
  /** @type {Session} */
  let session;
  /** @type {Labels} */
  let original;
  const rows = html("div", { class: "entry" });
  const problem = errorNotice();
  const add = button("Add a label", () => addRow("", "").focus());

  /**
   * Returns the new row's first field.
   * @param {string} key
   * @param {string} value
   */
  function addRow(key, value) {
    const keyInput = textInput("Key", key);
    const remove = button("Remove", () => {
      row.remove();
      add.focus();
    });
    const row = html("div", { class: "label-row" }, keyInput, textInput("Value", value), remove);
    rows.append(row);
    return keyInput;
  }

  /** @param {Event} event */
  async function save(event) {
    event.preventDefault();
    /** @type {Labels} */
    const edited = new Map();
    for (const row of rows.children) {
      const [key, value] = row.querySelectorAll("input");
      if (key.value === "" && value.value === "") continue;
      if (edited.has(key.value)) {
        key.focus();
        return problem.show(`The key “${key.value}” is there twice.`);
      }
      edited.set(key.value, value.value);
    }
    const labels = withEdits(new Map(sortedLabels(session)), original, edited);
    if (await change(["labels"], { labels }, problem)) element.close();
  }

  const form = html(
    "form",
    { class: "stack", onsubmit: save },
    html("p", { class: "muted" }, "Labels help you find this session in the list."),
    rows,
    problem.element,
    html("div", { class: "row" }, html("button", { class: "primary" }, "Save"), add),
  );
  const { element, open } = dialog("Labels", form);

  return {
    element,
    /** @param {Session} current */
    update: (current) => void (session = current),
    /** @param {string} [title] */
    open(title) {
      original = new Map(sortedLabels(session));
      rows.replaceChildren();
      for (const [key, value] of original) addRow(key, value);
      if (original.size === 0) addRow("", "");
      problem.clear();
      open(title);
      rows.querySelector("input")?.focus();
    },
  };
}
