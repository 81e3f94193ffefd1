// The section with the trials' curves, the running trials' progress and what stopping has saved.

import { fill, html, toolSection } from "../common/dom.js";
import { stoppedEarlyOf } from "../common/goal.js";
import { curveCard } from "./curve_card.js";
import { lineOf } from "./curve_kinds.js";
import { MAX_CURVES } from "./curve_messages.js";
import { runningTable } from "./running_table.js";
import { savingTiles } from "./savings.js";

/** @import { TrialLoader } from "../front/design_card.js" */
/** @import { Trial } from "../server/messages.js" */

const SELECTION = `The best trial, the running ones and the newest: ${MAX_CURVES} in all`;

/**
 * @param {TrialLoader} loadTrial
 * @param {(trial: Trial) => void} showDetails
 * @returns {import("../sessions/session_view.js").Part}
 */
export function curvesView(loadTrial, showDetails) {
  const card = curveCard(openTrial);
  const remark = html("p", { class: "hint" });
  const notice = html("p", { class: "notice warning", role: "alert" });
  const savings = html("div", { class: "savings" });
  const running = html("div", { class: "card flush scroller trials running-trials" });
  const element = toolSection("Curves", [remark], savings, card.element, notice, running);
  /** @type {import("./curve_messages.js").Curves | undefined} */
  let drawn;

  /** @param {string} id */
  async function openTrial(id) {
    const trial = await loadTrial(id);
    fill(notice, !trial && `The details of trial ${id} are not at hand.`);
    if (trial) showDetails(trial);
  }

  running.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) openTrial(target.value);
  });

  return {
    element,
    update({ overview, time, curves: answer, curvesNote }) {
      const { spec } = overview.session;
      // The answer's own progress agrees with its curves, even if the overview is newer.
      const all = answer?.curves.map((curve) => lineOf(curve, spec, answer.progress)) ?? [];
      const lines = all.filter(({ kind, steps }) => kind !== "retracted" && steps.length > 0);
      element.hidden = lines.length === 0;
      if (!answer || element.hidden) return;

      const table = runningTable(overview, answer, time);
      running.hidden = !table;
      fill(running, table);
      fill(remark, curvesNote ?? (answer.curves.length === MAX_CURVES && SELECTION));
      if (answer === drawn) return;
      drawn = answer;
      savings.hidden = !spec.stopEarly && stoppedEarlyOf(answer.progress) === 0;
      fill(savings, ...(savings.hidden ? [] : savingTiles(answer.progress)));
      card.show(spec, lines);
    },
    dispose: card.dispose,
  };
}
