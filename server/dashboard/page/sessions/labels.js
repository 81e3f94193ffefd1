// Shows a session's labels.

import { html } from "../common/dom.js";
import { shortName } from "../common/names.js";

/** @import { Session } from "../server/messages.js" */

const MAX_LISTED_LENGTH = 32;

/** @param {Session} session */
export const sortedLabels = ({ labels }) =>
  Object.entries(labels).sort(([a], [b]) => a.localeCompare(b));

/** @type {(key: string, value: string) => string} */
const labelText = (key, value) => (value ? `${key}: ${value}` : key);

/**
 * Quotes a text for a filter, where a quotation mark within quotes is written twice.
 * @param {string} text
 */
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;

/** @param {HTMLElement[]} labels */
const labelRow = (labels) => labels.length > 0 && html("div", { class: "label-list" }, ...labels);

/** @param {Session} session */
export const labelBadges = (session) =>
  labelRow(
    sortedLabels(session).map(([key, value]) =>
      html("span", { class: "badge label" }, labelText(key, value)),
    ),
  );

/**
 * The labels as buttons. The value of each is the filter that selects the sessions with that label.
 * @param {Session} session
 * @param {HTMLElement} control Stands after the labels.
 */
export const labelButtons = (session, control) =>
  labelRow([
    ...sortedLabels(session).map(([key, value]) =>
      html(
        "button",
        {
          class: "badge label",
          value: `labels.${quoted(key)} = ${quoted(value)}`,
          title: `Show only sessions with ${labelText(key, value)}`,
        },
        labelText(shortName(key, MAX_LISTED_LENGTH), shortName(value, MAX_LISTED_LENGTH)),
      ),
    ),
    control,
  ]);
