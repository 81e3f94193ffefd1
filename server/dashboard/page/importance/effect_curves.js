// The plots of the effects' curves: a metric's mean against each of the leading variables.

import { axis, color } from "../common/charts.js";
import { formatNumber } from "../common/format.js";
import { shortName } from "../common/names.js";
import { briefName } from "../front/name_widgets.js";
import { scatter } from "../trials/sample_plots.js";
import { formatShare } from "./effect_bars.js";
import { variableAxis } from "./variable_axis.js";

/** @import { Overview } from "../server/messages.js" */
/** @import { Effect } from "./importance_messages.js" */

const MAX_CURVES = 8;

/**
 * All plots have the same scale, so that a variable which does little has a flat curve.
 * @param {Overview} overview
 * @param {string} metric
 * @param {Effect[]} effects
 * @returns {import("../trials/sample_plots.js").Panel[]}
 */
export function curvePanels(overview, metric, effects) {
  const curves = effects
    .flatMap((effect) => (effect.axis ? [{ ...effect, axis: effect.axis }] : []))
    .slice(0, MAX_CURVES);
  const all = curves.flatMap(({ means }) => means.map(Number)).filter(Number.isFinite);
  const range = { suggestedMin: Math.min(...all), suggestedMax: Math.max(...all) };
  return curves.map(({ name, total, means, axis: given }) => {
    const { dimension, places, hasLevels, options } = variableAxis(overview, given);
    const data = places.map((x, i) => ({
      x,
      y: Number(means[i]),
      note: [
        `${shortName(name, 24)} = ${dimension.format(x)}`,
        `Mean ${shortName(metric, 24)} = ${formatNumber(means[i], 4)}`,
      ],
    }));
    const series = () => ({
      label: "Mean",
      data,
      showLine: !hasLevels,
      clip: false,
      pointRadius: hasLevels ? 4.5 : 0,
      borderColor: color("accent"),
      backgroundColor: color("accent"),
    });
    const [first, last] = [data[0], data[data.length - 1]].map(({ note }) => note.join(": "));
    return {
      name,
      title: briefName(name),
      remarks: [`total effect ${formatShare(total)}`],
      description: `From ${first} to ${last}.`,
      configure: () => scatter([series()], options(""), axis("", range)),
    };
  });
}
