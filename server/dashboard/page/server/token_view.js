// The sign-in form, for a server that requires a token.

import { html } from "../common/dom.js";
import { token } from "./api.js";

/**
 * @param {boolean} refused Whether the server has just refused a token.
 * @param {() => void} onEntered
 * @returns {import("../common/dom.js").View}
 */
export function tokenView(refused, onEntered) {
  const input = html("input", {
    type: "password",
    required: true,
    pattern: " *[!-~]{1,1024} *",
    title: "Up to 1,024 printable ASCII characters, with no space",
    autocomplete: "current-password",
  });
  /** @param {Event} event */
  function enter(event) {
    event.preventDefault();
    token.set(input.value.trim());
    onEntered();
  }
  const element = html(
    "form",
    { class: "card narrow", onsubmit: enter },
    html("h1", {}, "This server needs a token"),
    html(
      "p",
      { class: "muted" },
      "It is the first word of a line in the server's ",
      html("code", {}, "--token-file"),
      ". This tab keeps it until you close it or sign out.",
    ),
    refused && html("p", { class: "notice bad", role: "alert" }, "The server refused that token."),
    html("label", { class: "field" }, "Token", input),
    html("div", {}, html("button", { class: "primary" }, "Sign in")),
  );
  return { element, dispose() {} };
}
