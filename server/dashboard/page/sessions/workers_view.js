// The section with a timeline of the newest trials, by the worker that evaluated them.

import { color, plot } from "../common/charts.js";
import { fill, html, toolSection } from "../common/dom.js";
import { counted, formatSeconds, formatTime, trialStateName } from "../common/format.js";
import { shortName } from "../common/names.js";
import { timeAxis } from "../common/time_axis.js";

/** @import { Attempt } from "../server/messages.js" */
/** @typedef {{attempt: Attempt, start: number, end: number}} Span In seconds. */
/** @typedef {{worker: string, spans: Span[]}} Lane */

/** @type {Record<string, string>} */
const TONES = {
  completed: "accent",
  "stopped early": "muted",
  running: "good",
  failed: "bad",
  queued: "series-1",
  abandoned: "muted",
  retracted: "series-4",
};
// In pixels.
const LANE_HEIGHT = 24;
const LABEL_HEIGHT = 14;
const LANES_HEIGHT = 480;
const AXIS_HEIGHT = 56;

/**
 * Converts a timestamp to seconds, keeping the microseconds that Date.parse drops.
 * @param {string} timestamp
 */
const secondsAt = (timestamp) =>
  Math.floor(Date.parse(timestamp) / 1000) + Number(timestamp.match(/\.\d+/)?.[0] ?? 0);

/**
 * Assigns the spans to lanes. A worker gets as many lanes as it had trials at once.
 * @param {Span[]} spans Sorted by their start.
 */
function lanesOf(spans) {
  /** @type {Lane[]} */
  const lanes = [];
  for (const span of spans) {
    const worker = span.attempt.worker || "unnamed";
    const free = lanes.find(
      (lane) => lane.worker === worker && lane.spans[lane.spans.length - 1].end <= span.start,
    );
    if (free) free.spans.push(span);
    else lanes.push({ worker, spans: [span] });
  }
  return lanes.sort((a, b) => a.worker.localeCompare(b.worker, "en", { numeric: true }));
}

/**
 * A label for each lane: the worker's name at its first lane if there is room, and otherwise "".
 * @param {Lane[]} lanes
 * @param {number} laneHeight
 */
function laneLabels(lanes, laneHeight) {
  let labelled = -Infinity;
  return lanes.map(({ worker }, i) => {
    if (worker === lanes[i - 1]?.worker || (i - labelled) * laneHeight < LABEL_HEIGHT) return "";
    labelled = i;
    return shortName(worker, 22);
  });
}

/**
 * The options that make bars outlines, as the marks of stopped trials are in the other plots.
 * @param {string} tone
 */
const hollow = (tone) => ({
  backgroundColor: color(tone, 0.12),
  borderColor: color(tone),
  borderWidth: 1,
});

/**
 * @param {Lane[]} lanes
 * @param {number} laneHeight
 * @param {Span} first
 * @returns {import("../common/charts.js").Configuration}
 */
function timeline(lanes, laneHeight, first) {
  const bars = lanes.flatMap(({ worker, spans }, lane) =>
    spans.map(({ attempt, start, end }) => ({
      x: [start - first.start, end - first.start],
      y: String(lane),
      state: trialStateName(attempt),
      note: [
        `Trial ${attempt.trialId}: ${trialStateName(attempt)}`,
        `${formatSeconds(end - start)} on ${shortName(worker, 64)}`,
      ],
    })),
  );
  const datasets = Object.entries(TONES).map(([state, tone]) => ({
    label: state,
    data: bars.filter((bar) => bar.state === state),
    backgroundColor: color(tone, 0.85),
    borderColor: color("surface"),
    borderWidth: { right: 0.75 },
    borderSkipped: false,
    grouped: false,
    minBarLength: 2.5,
    barThickness: Math.max(1, 0.7 * laneHeight),
    ...(state === "stopped early" && hollow(tone)),
  }));
  const labels = laneLabels(lanes, laneHeight);
  const seconds = Math.max(...bars.map(({ x }) => x[1]));
  const label = (/** @type {{raw: {note: string[]}}} */ { raw }) => raw.note;
  return {
    type: "bar",
    data: { labels: lanes.map((_, lane) => String(lane)), datasets },
    options: {
      indexAxis: "y",
      scales: {
        x: timeAxis(`Time since ${formatTime(first.attempt.startTime)}`, seconds),
        y: {
          grid: { display: false, borderColor: color("border") },
          ticks: {
            color: color("muted"),
            autoSkip: false,
            callback: (/** @type {number} */ lane) => labels[lane],
          },
        },
      },
      plugins: { tooltip: { callbacks: { title: () => "", label } } },
    },
  };
}

/** @returns {import("./session_view.js").Part} */
export function workersView() {
  const chart = plot("Timeline of workers");
  const legend = html("div", { class: "row hint" });
  const element = toolSection("Workers", [legend], html("div", { class: "card" }, chart.element));
  return {
    element,
    update({ overview: { attempts, session }, time }) {
      const lastChange = secondsAt(session.updateTime);
      const spans = attempts
        .map((attempt) => {
          const start = secondsAt(attempt.startTime);
          // The server does not keep the time at which a queued trial was given back.
          const running = attempt.state === "TRIAL_STATE_RUNNING";
          const open = running ? Math.max(lastChange, secondsAt(time)) : start;
          const end = attempt.endTime ? secondsAt(attempt.endTime) : open;
          return { attempt, start, end: Math.max(start, end) };
        })
        .sort((a, b) => a.start - b.start);
      element.hidden = spans.length === 0;
      if (element.hidden) return;

      const lanes = lanesOf(spans);
      const laneHeight = Math.min(LANE_HEIGHT, LANES_HEIGHT / lanes.length);
      // Chart.js gives an axis no more than half of the height.
      const height = Math.max(lanes.length * laneHeight, AXIS_HEIGHT) + AXIS_HEIGHT;
      chart.element.style.height = `${height}px`;
      const workers = counted(new Set(lanes.map(({ worker }) => worker)).size, "worker");
      const summary = `The newest ${counted(spans.length, "trial")}, on ${workers}`;
      chart.draw(() => timeline(lanes, laneHeight, spans[0]), summary);
      const states = new Set(attempts.map(trialStateName));
      const keys = Object.keys(TONES).filter((state) => states.has(state));
      fill(
        legend,
        ...keys.map((state) =>
          html("span", { class: `key bar ${state}` }, state[0].toUpperCase() + state.slice(1)),
        ),
        html("span", {}, summary),
      );
    },
    dispose: chart.dispose,
  };
}
