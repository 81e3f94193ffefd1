// Saves a session's report or its trials as a file.

import { call, messageOf, sessionPath } from "./api.js";
import { fill, html } from "./dom.js";
import { counted, formatCount } from "./format.js";
import { trialsOf } from "./goal.js";
import { csvLines, jsonLines } from "./trial_formats.js";
import { button, dialog, enable } from "./widgets.js";

/** @import { Session, Trial } from "./messages.js" */

// The browser holds all trials at once, so a larger session is left to the command line.
const MOST_TRIALS = 100_000;
const MOST_NUMBERS = 5_000_000;

/**
 * @param {string} name
 * @param {string[]} parts
 */
function download(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * Those that there were at the start, so that it ends however fast new ones come.
 * @param {Session} session
 * @param {AbortSignal} signal
 * @param {(count: number) => void} onProgress
 */
async function allTrials({ id, progress }, signal, onProgress) {
  /** @type {Trial[]} */
  const trials = [];
  const query = { pageSize: 1000, pageToken: "", filter: `id <= ${trialsOf(progress)}` };
  do {
    const page = await call(`${sessionPath(id)}/trials`, { query, signal });
    trials.push(...page.trials);
    onProgress(trials.length);
    query.pageToken = page.nextPageToken;
  } while (query.pageToken);
  return trials;
}

export function exportDialog() {
  /** @type {Session} */
  let session;
  let running = new AbortController();
  const status = html("p", { role: "status" });
  const aboutTrials = html("p", { class: "hint" });

  /**
   * @param {string} extension
   * @param {(signal: AbortSignal) => Promise<string[]>} produce
   */
  async function save(extension, produce) {
    running.abort();
    const { signal } = (running = new AbortController());
    const name = `${session.id}.${extension}`;
    status.className = "notice accent";
    fill(status, "Loading…");
    try {
      download(name, await produce(signal));
      fill(status, `Saved ${name}.`);
    } catch (error) {
      if (signal.aborted) return;
      status.className = "notice bad";
      fill(status, `Nothing was saved. ${messageOf(error)}`);
    }
  }

  /** @type {(label: string, extension: string, format: typeof csvLines) => HTMLElement} */
  const trialsButton = (label, extension, format) =>
    button(label, () =>
      save(extension, async (signal) => {
        const count = (/** @type {number} */ n) => fill(status, `Loaded ${counted(n, "trial")}…`);
        return format(session.spec, await allTrials(session, signal, count));
      }),
    );
  const formats = [
    trialsButton("CSV", "csv", csvLines),
    trialsButton("JSON Lines", "jsonl", jsonLines),
  ];
  const report = button("HTML report", () =>
    save("html", async (signal) => [
      (await call(`${sessionPath(session.id)}/report`, { signal })).html,
    ]),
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
  );
  element.addEventListener("close", () => running.abort());

  return {
    element,
    /**
     * @param {Session} current
     * @param {number} variableCount
     */
    open(current, variableCount) {
      session = current;
      const count = trialsOf(session.progress);
      const most = Math.min(MOST_TRIALS, Math.floor(MOST_NUMBERS / variableCount));
      for (const format of formats) enable(format, count > 0 && count <= most);
      const command = html("code", {}, "natgrad export");
      const tooMany = `The browser takes up to ${formatCount(most)} trials of this space. Use `;
      const all = `${counted(count, "trial")}, in the form of `;
      fill(aboutTrials, count <= most ? all : tooMany, command, ".");
      status.className = "notice";
      fill(status);
      open();
      report.focus();
    },
    dispose: () => running.abort(),
  };
}
