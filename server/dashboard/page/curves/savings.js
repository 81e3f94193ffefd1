// Shows what stopping trials early has saved.

import { formatCount, formatNumber, MISSING, secondsOf } from "../common/format.js";
import { stoppedEarlyOf } from "../common/goal.js";
import { tile } from "../common/widgets.js";

/** @import { Progress } from "../server/messages.js" */

// An estimate is good for no more digits than this.
const DIGITS = 2;
/** The seconds in each. */
const UNITS = { d: 86_400, h: 3600, min: 60 };

/** @param {number} number */
function formatRoughly(number) {
  const rounded = Number(number.toPrecision(DIGITS));
  return rounded >= 100 && rounded < 1e9 ? formatCount(rounded) : formatNumber(rounded);
}

/**
 * Such as "about 2.5 h". Empty if there is nothing to tell.
 * @param {Progress} progress
 */
export function formatTimeSaved({ curves }) {
  const seconds = secondsOf(curves?.timeSaved);
  if (!(seconds > 0)) return "";
  const [unit, length] = Object.entries(UNITS).find(([, each]) => seconds >= each) ?? ["s", 1];
  return `about ${formatRoughly(seconds / length)} ${unit}`;
}

/** @param {Progress} progress */
export function savingTiles(progress) {
  const { finalStep, stepsRun = 0, stepsSaved = 0 } = progress.curves ?? {};
  const stopped = stoppedEarlyOf(progress);
  const count = tile(
    "Stopped early",
    formatCount(stopped),
    `of ${formatCount(progress.completed)} completed`,
  );
  const [steps, time] = [Number(stepsSaved), formatTimeSaved(progress)];
  const percent = (100 * steps) / (steps + Number(stepsRun));
  const share = percent > 99 ? "over 99%" : `${formatNumber(percent, DIGITS)}%`;
  const absence = stopped > 0 && finalStep === undefined && "no full curve to judge by";
  return [
    count,
    tile(
      "Estimated time saved",
      time || MISSING,
      time ? "summed over the stopped trials" : absence,
    ),
    tile(
      "Estimated steps saved",
      steps > 0 ? `about ${formatRoughly(steps)}` : MISSING,
      steps > 0 ? `${share} of what full runs would have taken` : absence,
    ),
  ];
}
