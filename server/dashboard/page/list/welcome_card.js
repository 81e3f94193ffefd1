// Advice on starting a session, for a server that has none.

import { html } from "../common/dom.js";
import { copyButton } from "../common/widgets.js";

const FIRST_SESSION = `import natgrad as ng

client = ng.connect("127.0.0.1:7070")
space = {"x": ng.Vector(5, lower=-5, upper=5)}
session = client.create_session("first", space, max_evaluations=500)
session.optimize(lambda trial: ((trial["x"] - 1) ** 2).sum())`;

const FIRST_JOB = `natgrad create job.toml --server 127.0.0.1:7070
natgrad worker job.toml --server 127.0.0.1:7070`;

export function welcomeCard() {
  /** @type {(title: string, code: string) => HTMLElement[]} */
  const recipe = (title, code) => [
    html("div", { class: "row spread" }, html("h3", {}, title), copyButton("Copy", () => code)),
    html("pre", { tabindex: 0 }, code),
  ];
  return html(
    "div",
    { class: "card narrow", hidden: true },
    html("h1", {}, "No sessions yet"),
    html(
      "p",
      { class: "muted" },
      "Start one, and it appears here. If the server has another ",
      html("code", {}, "--listen"),
      " address, use that.",
    ),
    ...recipe("With a job file and your simulator", FIRST_JOB),
    ...recipe("From Python", FIRST_SESSION),
    html("p", {}, html("a", { href: "#/explorer" }, "Or explore the geometry of a small model")),
  );
}
