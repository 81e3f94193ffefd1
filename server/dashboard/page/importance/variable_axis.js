// The chart axis for the values at which the server gives an effect's curve or a contour.

import { axis } from "../common/charts.js";
import { formatNumber } from "../common/format.js";
import { shortName } from "../common/names.js";
import { roundValues } from "../front/round_values.js";
import { variableDimension } from "../front/trial_rows.js";

/** @import { Overview } from "../server/messages.js" */
/** @import { Axis } from "./importance_messages.js" */

const MAX_LABELS = 12;

/**
 * Places the axis's values as the trials' rows do: an option, a spin or a bit is at its index.
 * @param {Overview} overview
 * @param {Axis} given
 */
export function variableAxis(overview, { name, values, log }) {
  const dimension = variableDimension(overview, name);
  const { labels, whole } = dimension;
  const hasLevels = labels.length > 0;
  const places = hasLevels ? values.map((value) => Math.max(value, 0)) : values;
  const margin = hasLevels || whole ? 0.5 : 0;
  const range = { min: places[0] - margin, max: places[places.length - 1] + margin };
  const stride = Math.ceil(places.length / MAX_LABELS);
  // Chart.js would round the ends of the axis outward, or leave a narrow plot with a single tick.
  const marked = hasLevels
    ? places.filter((_, i) => i % stride === 0)
    : roundValues(range.min, range.max, { log, whole });
  /** @param {number} at */
  const textOf = (at) => (hasLevels ? shortName(labels[at] ?? "", 12) : formatNumber(at, 12));
  const options = {
    ...range,
    log,
    afterDataLimits: (/** @type {object} */ scale) => Object.assign(scale, range),
    afterBuildTicks: (/** @type {import("chart.js").Scale} */ scale) => {
      scale.ticks = marked.map((value) => ({ value }));
    },
    ticks: {
      maxTicksLimit: undefined,
      autoSkipPadding: 4,
      maxRotation: hasLevels ? 45 : 0,
      callback: textOf,
    },
  };
  return {
    dimension,
    places,
    hasLevels,
    /** @param {string} title */
    options: (title) => axis(title, options),
  };
}
