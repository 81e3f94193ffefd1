// The table of a comparison, with a column for each session.

import { html } from "../common/dom.js";
import {
  formatCount,
  formatExact,
  formatNumber,
  formatSeconds,
  MISSING,
} from "../common/format.js";
import { elapsedAt, formatGoal, stoppedEarlyOf } from "../common/goal.js";
import { shortName } from "../common/names.js";
import { formatTimeSaved } from "../curves/savings.js";
import { outcomeOf, sessionLink } from "../list/session_table.js";
import { activityBadge } from "../sessions/activity.js";
import { labelBadges } from "../sessions/labels.js";
import { conditionsOf } from "./comparability.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Front } from "../front/front_messages.js" */
/** @import { Side } from "./comparability.js" */

const MAX_CONDITIONS = 12;

/** @param {string[]} texts */
const lines = (texts) =>
  texts.length > 0 && html("div", {}, ...texts.map((text) => html("p", {}, text)));

/**
 * The limits and rules. Those that the other session lacks come first, so that they are never cut.
 * @param {Side} side
 * @param {Side} other
 */
function conditionLines(side, other) {
  const [own, others] = [side, other].map(({ overview }) => conditionsOf(overview.session.spec));
  const shared = new Set(others);
  const sorted = own.toSorted((a, b) => Number(shared.has(a)) - Number(shared.has(b)));
  const rest = sorted.splice(MAX_CONDITIONS).length;
  return lines(rest > 0 ? [...sorted, `and ${formatCount(rest)} more`] : sorted);
}

/** @param {Front} front */
function formatHypervolume({ hypervolume, hypervolumeError }) {
  const error = hypervolumeError ? ` ± ${formatNumber(hypervolumeError, 2)}` : "";
  return formatNumber(hypervolume) + error;
}

/** @param {Front} front */
const referenceLines = ({ objectives }) =>
  lines(
    objectives.flatMap(({ objective: { metric, threshold }, reference }) => {
      if (reference === undefined) return [];
      const text = threshold === undefined ? formatNumber(reference) : formatExact(threshold);
      return [`${shortName(metric, 28)} = ${text}`];
    }),
  );

/**
 * @param {Side} side
 * @param {Side} other
 * @param {string} time
 * @param {boolean} sameScale
 * @returns {Record<string, Child>} By the heading of its row.
 */
function cellsOf(side, other, time, sameScale) {
  const { front, overview } = side;
  const { session, sample } = overview;
  const { spec, progress, budget } = session;
  const limit = budget?.maxEvaluations ? ` of ${formatCount(budget.maxEvaluations)}` : "";
  const stopped = stoppedEarlyOf(progress);
  return {
    State: activityBadge(session, time),
    Best: outcomeOf(session),
    Hypervolume: front && formatHypervolume(front) + (sameScale ? "" : " (not comparable)"),
    "Reference point": front && referenceLines(front),
    Goal: formatGoal(spec) + (spec.noisy ? ", noisy" : ""),
    "Subject to": conditionLines(side, other),
    Evaluations: formatCount(progress.evaluations) + limit,
    Imported: progress.imported !== "0" && `${formatCount(progress.imported)}, also plotted`,
    "Stopped early": (spec.stopEarly || stopped > 0) && formatCount(stopped),
    Failed: formatCount(progress.failed),
    Elapsed: formatSeconds(elapsedAt(session, time)),
    "Estimated time saved": formatTimeSaved(progress),
    Algorithm: session.chosenAlgorithm,
    Variables: formatCount(sample.variableCount),
    Labels: labelBadges(session),
  };
}

/**
 * @param {Side[]} sides
 * @param {string} time By the server's clock.
 * @param {import("./comparability.js").Verdict} verdict
 */
export function comparisonTable(sides, time, { sameScale }) {
  const columns = sides.map((side, i) => cellsOf(side, sides[1 - i], time, sameScale));
  const headings = sides.map(({ overview }, i) =>
    html("th", { scope: "col", class: `keyed tint-${i}` }, sessionLink(overview.session.id)),
  );
  const rows = Object.keys(columns[0])
    .filter((heading) => columns.some((cells) => cells[heading]))
    .map((heading) =>
      html(
        "tr",
        { "data-key": heading },
        html("th", { scope: "row" }, heading),
        ...columns.map((cells) => html("td", {}, cells[heading] || MISSING)),
      ),
    );
  return html(
    "table",
    { class: "compared", "aria-label": "Comparison" },
    html("thead", {}, html("tr", {}, html("td"), ...headings)),
    html("tbody", {}, ...rows),
  );
}
