// The dialog that saves a session's report or its trials as a file. The server makes the files.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { counted } from "../common/format.js";
import { isSameSession, trialsOf } from "../common/goal.js";
import { dialog, enable, singleButton } from "../common/widgets.js";
import { call, fetchFile, sessionPath } from "../server/api.js";

/** @import { Overview, Session } from "../server/messages.js" */

/**
 * Hands a file to the browser's downloads. A link straight to the server could not carry the token.
 * @param {string} name
 * @param {Blob | string} contents
 */
function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
async function fetchReport(session, signal) {
  const report = await call(`${sessionPath(session.id)}/report`, { signal });
  if (!isSameSession(session, await call(sessionPath(session.id), { signal }))) {
    throw new Error("The session has been deleted, and another has its name.");
  }
  return report.html;
}

export function exportDialog() {
  /** @type {Session} */
  let session;
  let running = new AbortController();
  const status = html("p", { class: "notice accent", role: "status" });
  const problem = errorNotice();
  const aboutTrials = html("p", { class: "hint" });

  /**
   * @param {string} extension
   * @param {(signal: AbortSignal) => Promise<Blob | string>} produce
   */
  async function save(extension, produce) {
    running.abort();
    const { signal } = (running = new AbortController());
    const name = `${session.id}.${extension}`;
    problem.clear();
    fill(status, "Loading…");
    try {
      download(name, await produce(signal));
      fill(status, `Saved ${name}.`);
    } catch (error) {
      if (signal.aborted) return;
      fill(status);
      problem.show(error, "Nothing was saved.");
    }
  }

  /** @type {(label: string, format: "csv" | "jsonl") => HTMLElement} */
  const trialsButton = (label, format) =>
    singleButton(label, () =>
      save(format, (signal) => {
        const query = { format, sessionUid: session.uid };
        return fetchFile(`${sessionPath(session.id)}/trials:export`, { query, signal });
      }),
    );
  const formats = [trialsButton("CSV", "csv"), trialsButton("JSON Lines", "jsonl")];
  const report = singleButton("HTML report", () =>
    save("html", (signal) => fetchReport(session, signal)),
  );

  /** @type {(title: string, about: HTMLElement, ...buttons: HTMLElement[]) => HTMLElement} */
  const offer = (title, about, ...buttons) =>
    html(
      "div",
      { class: "entry" },
      html("h3", {}, title),
      about,
      html("div", { class: "row" }, ...buttons),
    );
  const aboutReport = "One file with these plots, which opens with no server and no network.";
  const { element, open } = dialog(
    "Export",
    offer("Report", html("p", { class: "hint" }, aboutReport), report),
    offer("Trials", aboutTrials, ...formats),
    status,
    problem.element,
  );
  element.addEventListener("close", () => running.abort());

  return {
    element,
    /** @param {Overview} overview */
    update(overview) {
      session = overview.session;
      const count = trialsOf(session.progress);
      for (const format of formats) enable(format, count > 0);
      const command = html("code", {}, "natgrad export");
      fill(aboutTrials, `${counted(count, "trial")}, in the form of `, command, ".");
    },
    open() {
      problem.clear();
      fill(status);
      open();
      report.focus();
    },
    dispose: () => running.abort(),
  };
}
