// The best point, beside how the session was set up.

import { card, facts, fill, html, section } from "./dom.js";
import { formatNumber, formatSeconds, formatTime, secondsOf, shorten } from "./format.js";
import { formatGoal, formatLimits, limitsOf } from "./goal.js";
import { copyPointButton, pointTables } from "./trial_details.js";

/** @import { Session, Trial } from "./messages.js" */

/** @param {Session} session */
function setupFacts({ spec, chosenAlgorithm, createTime, updateTime }) {
  const chosen = spec.algorithm === chosenAlgorithm ? "" : `, chosen by ${spec.algorithm}`;
  const options = Object.entries(spec.options ?? {})
    .map(([name, value]) => `${name} = ${JSON.stringify(value)}`)
    .sort();
  const limits = spec.constraints.map(
    ({ metric }) => `${metric} ${formatLimits(limitsOf(spec, metric))}`,
  );
  return facts([
    ["Goal", formatGoal(spec)],
    ["Subject to", shorten(limits.join(", "), 400)],
    ["Algorithm", chosenAlgorithm + chosen],
    ["Options", shorten(options.join(", "), 400)],
    ["Values", spec.noisy ? "noisy" : "exact"],
    ["Schedule", spec.schedule.replace("SCHEDULE_", "").toLowerCase()],
    ["Seed", spec.seed],
    ["Lease", formatSeconds(secondsOf(spec.leaseDuration))],
    ["Created", formatTime(createTime)],
    ["Last change", formatTime(updateTime)],
  ]);
}

/** @returns {import("./session_view.js").Part} */
export function bestView() {
  /** @type {Session} */
  let session;
  const copy = copyPointButton(() => ({
    spec: session.spec,
    trial: /** @type {Trial} */ (session.bestTrial),
  }));
  const heading = html("h3");
  const top = html("div", { class: "row spread" }, heading, copy);
  const point = html("div", { class: "stack scroller point" });
  const setup = html("div");
  const cards = [html("div", { class: "card" }, top, point), card("Setup", setup)];
  return {
    element: section("Best point", html("div", { class: "grid best" }, ...cards)),
    update({ overview }) {
      session = overview.session;
      const { spec, bestTrial, progress } = session;
      fill(setup, setupFacts(session));
      top.hidden = !bestTrial;
      if (!bestTrial) return fill(point, html("p", { class: "empty" }, "No feasible trial yet."));
      const mean = `: the mean at this point is ${formatNumber(progress.bestValue)}`;
      fill(heading, `Trial ${bestTrial.id}`, spec.noisy && mean);
      fill(point, ...pointTables(spec, bestTrial));
    },
    dispose() {},
  };
}
