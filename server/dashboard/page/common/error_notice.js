// A notice that says why an action of the user has failed.

import { hasStatus, isTransient, messageOf } from "../server/api.js";
import { connection } from "../server/connection.js";
import { fill, html } from "./dom.js";

/** Makes an empty notice. One that shows an outage clears itself when the server answers again. */
export function errorNotice() {
  const element = html("p", { class: "notice bad", role: "alert" });

  function clear() {
    connection.removeEventListener("restored", clear);
    fill(element);
  }

  /**
   * @param {unknown} error
   * @param {string} [lead] A sentence that goes before the error's message.
   */
  function show(error, lead = "") {
    clear();
    fill(element, `${lead} ${messageOf(error)}`.trim());
    if (isTransient(error)) connection.addEventListener("restored", clear);
  }

  return {
    element,
    clear,
    show,
    /** @param {unknown} error The error of a call that would have changed the session. */
    showRefusal: (error) =>
      show(error, hasStatus(error, "PERMISSION_DENIED") ? "You may not do this." : ""),
  };
}

/** @typedef {ReturnType<typeof errorNotice>} ErrorNotice */
