// The bar that warns when the page has lost contact with the server and may be out of date.

import { fill } from "../common/dom.js";
import { formatTime } from "../common/format.js";

/** Fires "trouble" whenever the bar is shown, and "restored" when the server answers again. */
export const connection = new EventTarget();

/** @type {string | undefined} */
let lastContact;

/** @param {string} text An empty text hides the bar. */
function setBar(text) {
  fill(/** @type {HTMLElement} */ (document.getElementById("connection")), text);
  document.body.classList.toggle("stale", text !== "");
}

/** Records that the page is up to date at this moment. */
export function noteContact() {
  lastContact = new Date().toISOString();
}

/**
 * @param {string} cause A sentence without its full stop.
 * @param {string} outlook What happens next.
 */
export function showTrouble(cause, outlook) {
  const age = lastContact && `This page shows how things stood on ${formatTime(lastContact)}.`;
  setBar([`${cause}.`, age, outlook].filter(Boolean).join(" "));
  connection.dispatchEvent(new Event("trouble"));
}

export function showUpToDate() {
  const wasStale = document.body.classList.contains("stale");
  noteContact();
  setBar("");
  if (wasStale) connection.dispatchEvent(new Event("restored"));
}

/** Clears the bar and the time of the last contact, when a view is about to be replaced. */
export function forgetContact() {
  lastContact = undefined;
  setBar("");
}
