// The list of sessions.

import { call } from "./api.js";
import { fill, html } from "./dom.js";
import { poll } from "./poll.js";

/** @returns {import("./dom.js").View} */
export function sessionListView() {
  const list = html("ul");
  const polling = poll(async (signal) => {
    /** @type {{sessions: import("./messages.js").Session[]}} */
    const { sessions } = await call("v1/sessions", { signal });
    const link = (/** @type {string} */ id) =>
      html("a", { href: `#/sessions/${encodeURIComponent(id)}` }, id);
    fill(list, ...sessions.map(({ id }) => html("li", {}, link(id))));
  });
  return { element: html("div", {}, html("h1", {}, "Sessions"), list), dispose: polling.stop };
}
