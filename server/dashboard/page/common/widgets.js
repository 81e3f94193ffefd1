// Small controls that several views use.

import { fill, html } from "./dom.js";
import { stateName } from "./format.js";

/** @import { Child } from "./dom.js" */

/**
 * The color class of each state's badge.
 * @type {Record<string, string>}
 */
const TONES = {
  active: "good",
  paused: "warning",
  running: "accent",
  "no worker": "warning",
  queued: "warning",
  completed: "good",
  infeasible: "warning",
  failed: "bad",
};
// A page that has lost its server shows these as "was active" and so on.
const TRANSIENT_STATES = ["active", "paused", "running", "queued"];

/** @param {string} state Of a session or a trial, or a text such as "infeasible". */
export function badge(state) {
  const name = stateName(state);
  const passing = TRANSIENT_STATES.includes(name) ? " passing" : "";
  return html("span", { class: `badge ${TONES[name] ?? ""}${passing}` }, name);
}

/** @type {(name: string, value: string, ...notes: Child[]) => HTMLElement} */
export const tile = (name, value, ...notes) =>
  html(
    "div",
    { class: "card tile", role: "group", "aria-label": name },
    html("p", { class: "hint" }, name),
    html("strong", {}, value),
    html("div", { class: "hint" }, ...notes),
  );

/**
 * Turns a control on or off. Unlike the `disabled` attribute, this keeps the keyboard's focus.
 * @param {HTMLElement} control
 * @param {boolean} enabled
 */
export function enable(control, enabled) {
  control.ariaDisabled = enabled ? null : "true";
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => void} action Not called while `enable` has turned the button off.
 */
export function button(label, action) {
  const element = html("button", { type: "button" }, label);
  element.addEventListener("click", (event) => element.ariaDisabled || action(event));
  return element;
}

/**
 * A button that acts once for a double click or a held key, and not again until it has finished.
 * @param {string} label
 * @param {() => Promise<unknown>} action
 */
export function singleButton(label, action) {
  let acting = false;
  const element = button(label, async ({ detail: clicks }) => {
    if (acting || clicks > 1) return;
    acting = true;
    await action().finally(() => (acting = false));
  });
  element.addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  });
  return element;
}

/**
 * @param {string} label
 * @param {Record<string, string>} options The text of each value.
 * @param {() => void} onChange
 */
export function chooser(label, options, onChange) {
  const select = html(
    "select",
    { onchange: onChange, "aria-label": label },
    ...Object.entries(options).map(([value, text]) => html("option", { value }, text)),
  );
  return {
    element: html("label", {}, label, select),
    value: () => select.value,
    /** @param {string} value One that is no option selects the first. */
    set(value) {
      select.selectedIndex = Math.max(Object.keys(options).indexOf(value), 0);
    },
  };
}

/**
 * A field in which the user types a filter of the API. Its `filter` gives the text last entered.
 * @param {string} example
 * @param {() => void} onChange
 * @param {string} [initial]
 */
export function typedFilter(example, onChange, initial = "") {
  let entered = initial;
  const input = html("input", {
    type: "search",
    class: "typed-filter",
    value: initial,
    placeholder: example,
    spellcheck: "false",
    autocapitalize: "off",
    onchange: enter,
    // The button that clears a search field fires no change event.
    oninput: () => void (input.value === "" && enter()),
  });

  function enter() {
    entered = input.value.trim();
    onChange();
  }

  return {
    element: html("label", {}, "Filter", input),
    filter: () => entered,
    /** @param {string} comparison Is added to the filter, unless it is there already. */
    narrow(comparison) {
      if (entered.includes(comparison)) return;
      input.value = allOf(entered, comparison);
      enter();
    },
  };
}

/**
 * Joins filters of the API, any of which may be empty.
 * @param {string[]} filters
 */
export const allOf = (...filters) => filters.filter(Boolean).join(" AND ");

/**
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const element = button(label, () => {
    // navigator.clipboard is missing from a page that comes over plain HTTP from another machine.
    const source = html("textarea", { class: "unseen", readonly: true }, text());
    element.after(source);
    source.select();
    const copied = document.execCommand("copy");
    source.remove();
    element.focus();
    fill(element, copied ? "Copied" : "The browser refused");
    setTimeout(() => fill(element, label), 2000);
  });
  return element;
}

/**
 * A modal dialog, which Escape and its button close.
 * @param {string} title
 * @param {Child[]} children
 */
export function dialog(title, ...children) {
  const heading = html("h2", {}, title);
  const close = button("Close", () => element.close());
  close.className = "quiet";
  const top = html("div", { class: "row spread" }, heading, close);
  const element = html("dialog", {}, html("div", { class: "stack" }, top, ...children));
  return {
    element,
    open(text = title) {
      fill(heading, text);
      element.ariaLabel = text;
      element.showModal();
    },
  };
}

/**
 * The Previous and Next buttons of a list. They remember the tokens of the pages visited.
 * @param {string} name
 * @param {() => void} onTurn
 * @param {string[]} [initial] What `tokens` gave on an earlier visit.
 */
export function pager(name, onTurn, initial = []) {
  let tokens = initial;
  let nextToken = "";
  const previous = button("Previous", () => turn(tokens.slice(0, -1)));
  const next = button("Next", () => turn([...tokens, nextToken]));
  const place = html("span", { class: "hint" });
  const element = html(
    "div",
    { class: "row pager", role: "group", "aria-label": name, hidden: true },
    place,
    previous,
    next,
  );

  /** @param {string[]} path */
  function turn(path) {
    tokens = path;
    enable(previous, tokens.length > 0);
    enable(next, false);
    onTurn();
  }

  return {
    element,
    token: () => tokens.at(-1) ?? "",
    tokens: () => tokens,
    restart: () => turn([]),
    /**
     * @param {string} nextPageToken The token that came with the page now shown.
     * @param {string} [label]
     */
    show(nextPageToken, label = `Page ${tokens.length + 1}`) {
      nextToken = nextPageToken;
      enable(previous, tokens.length > 0);
      enable(next, nextToken !== "");
      fill(place, label);
      element.hidden = tokens.length === 0 && nextToken === "";
    },
  };
}
