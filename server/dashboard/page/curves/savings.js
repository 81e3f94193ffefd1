// Shows what stopping trials early has saved.

import { formatCount, formatNumber, formatSeconds, MISSING, secondsOf } from "../common/format.js";
import { stoppedEarlyOf } from "../common/goal.js";
import { tile } from "../common/widgets.js";

/** @import { Progress } from "../server/messages.js" */

// An estimate is good for no more digits than this.
const DIGITS = 2;

/** @param {number} number */
const rounded = (number) => Number(number.toPrecision(DIGITS));

/** @param {number} steps */
const formatSteps = (steps) =>
  steps >= 100 && steps < 1e9 ? formatCount(rounded(steps)) : formatNumber(rounded(steps));

/**
 * Such as "about 2 h 30 min". Empty if there is nothing to tell.
 * @param {Progress} progress
 */
export function formatTimeSaved({ curves }) {
  const seconds = secondsOf(curves?.timeSaved);
  if (!(seconds > 0)) return "";
  const unit = [86_400, 3600, 60].find((length) => seconds >= length) ?? 1;
  return `about ${formatSeconds(unit * rounded(seconds / unit))}`;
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
      steps > 0 ? `about ${formatSteps(steps)}` : MISSING,
      steps > 0 ? `${share} of what full runs would have taken` : absence,
    ),
  ];
}
