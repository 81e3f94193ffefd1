// The chart axis for the values at which the server gives an effect's curve or a contour.

import { axis } from "../common/charts.js";
import { formatNumber, shortenInside } from "../common/format.js";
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
  const margin = hasLevels ? 0.5 : 0;
  const range = { min: places[0] - margin, max: places[places.length - 1] + margin };
  const stride = Math.ceil(places.length / MAX_LABELS);
  const named = {
    ticks: {
      maxTicksLimit: undefined,
      autoSkipPadding: 2,
      maxRotation: 45,
      callback: (/** @type {number} */ i) => shortenInside(labels[i] ?? "", 12),
    },
    afterBuildTicks: (/** @type {import("chart.js").Scale} */ scale) => {
      scale.ticks = places.filter((_, i) => i % stride === 0).map((value) => ({ value }));
    },
  };
  // The ends of a small box are not round, so they get no ticks of their own.
  const numeric = {
    log,
    afterDataLimits: (/** @type {object} */ scale) => Object.assign(scale, range),
    ticks: {
      includeBounds: false,
      maxTicksLimit: 6,
      precision: whole ? 0 : undefined,
      callback: (/** @type {number} */ value) => formatNumber(value, 10),
    },
  };
  // Within a narrow range a logarithmic axis has no round tick, and looks linear anyway.
  numeric.log &&= range.max > 2.5 * range.min;
  return {
    dimension,
    places,
    hasLevels,
    /** @param {string} title */
    options: (title) => axis(title, { ...range, ...(hasLevels ? named : numeric) }),
  };
}
