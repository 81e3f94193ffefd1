// The card that is shown when an address names no page or session.

import { html } from "./dom.js";

/**
 * @param {string} title
 * @param {string} explanation
 */
export function missingCard(title, explanation) {
  return html(
    "div",
    { class: "card narrow" },
    html("h1", {}, title),
    html("p", { class: "muted" }, explanation),
    html("p", {}, html("a", { href: "#/" }, "See all sessions")),
  );
}
