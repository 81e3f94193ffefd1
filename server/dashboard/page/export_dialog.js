// Saves a session's report or its trials as a file.

import { call, sessionPath } from "./api.js";
import { fill, html } from "./dom.js";
import { errorNotice } from "./error_notice.js";
import { counted, formatCount } from "./format.js";
import { isSameSession, trialsOf } from "./goal.js";
import { csvLines, jsonLines } from "./trial_formats.js";
import { dialog, enable, singleButton } from "./widgets.js";

/** @import { Overview, Session, Trial } from "./messages.js" */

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
 * Those that there are when it is called, so that it ends however fast new ones come.
 * @param {Session} session
 * @param {number} most How many the browser can take.
 * @param {AbortSignal} signal
 * @param {(count: number) => void} onProgress
 */
async function allTrials(session, most, signal, onProgress) {
  const path = `${sessionPath(session.id)}/trials`;
  const newest = await call(path, { query: { pageSize: 1, orderBy: "id desc" }, signal });
  /** @type {Trial[]} */
  const trials = [];
  const query = { pageSize: 1000, pageToken: "", filter: `id <= ${newest.trials[0]?.id ?? 0}` };
  do {
    const page = await call(path, { query, signal });
    trials.push(...page.trials);
    if (trials.length > most) throw new Error("There are too many trials for the browser.");
    onProgress(trials.length);
    query.pageToken = page.nextPageToken;
  } while (query.pageToken);
  return trials;
}

export function exportDialog() {
  /** @type {Session} */
  let session;
  let mostTrials = MOST_TRIALS;
  let running = new AbortController();
  const status = html("p", { class: "notice accent", role: "status" });
  const problem = errorNotice();
  const aboutTrials = html("p", { class: "hint" });

  /**
   * @param {string} extension
   * @param {(signal: AbortSignal) => Promise<string[]>} produce
   */
  async function save(extension, produce) {
    running.abort();
    const { signal } = (running = new AbortController());
    const name = `${session.id}.${extension}`;
    problem.clear();
    fill(status, "Loading…");
    try {
      const parts = await produce(signal);
      if (!isSameSession(session, await call(sessionPath(session.id), { signal }))) {
        throw new Error("The session has been deleted, and another has its name.");
      }
      download(name, parts);
      fill(status, `Saved ${name}.`);
    } catch (error) {
      if (signal.aborted) return;
      fill(status);
      problem.show(error, "Nothing was saved.");
    }
  }

  /** @type {(label: string, extension: string, format: typeof csvLines) => HTMLElement} */
  const trialsButton = (label, extension, format) =>
    singleButton(label, () =>
      save(extension, async (signal) => {
        const count = (/** @type {number} */ n) => fill(status, `Loaded ${counted(n, "trial")}…`);
        return format(session.spec, await allTrials(session, mostTrials, signal, count));
      }),
    );
  const formats = [
    trialsButton("CSV", "csv", csvLines),
    trialsButton("JSON Lines", "jsonl", jsonLines),
  ];
  const report = singleButton("HTML report", () =>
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
    problem.element,
  );
  element.addEventListener("close", () => running.abort());

  return {
    element,
    /** @param {Overview} overview */
    update(overview) {
      session = overview.session;
      const count = trialsOf(session.progress);
      const numbers = overview.sample.variableCount + (session.bestTrial?.residualCount ?? 0);
      const most = Math.min(MOST_TRIALS, Math.floor(MOST_NUMBERS / numbers));
      mostTrials = most;
      for (const format of formats) enable(format, count > 0 && count <= most);
      const command = html("code", {}, "natgrad export");
      const tooMany = `The browser takes up to ${formatCount(most)} trials of this space. Use `;
      const all = `${counted(count, "trial")}, in the form of `;
      fill(aboutTrials, count <= most ? all : tooMany, command, ".");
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
