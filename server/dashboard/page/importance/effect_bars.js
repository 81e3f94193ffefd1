// Shows the main and total effects in one region as bars, or says why the model was declined.

import { html, svg } from "../common/dom.js";
import { counted, formatNumber, shorten } from "../common/format.js";
import { briefName, nameCell } from "../front/name_widgets.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Effect, RegionEffects } from "./importance_messages.js" */

/** @param {number} share */
const lengthOf = (share) => `${100 * Math.min(Math.max(share, 0), 1)}%`;

/**
 * Whole percentages, since the effects are no more accurate than that.
 * @param {number} share
 */
export const formatShare = (share) => `${Math.round(100 * share)}%`;

/**
 * A variable that has one value in the whole region, as a choice has near a trial, has an effect of
 * zero there however much it matters. So it is named, and not rated.
 * @param {Effect} effect
 */
const isHeld = ({ axis }) => axis?.values.length === 1;

/** @param {RegionEffects | undefined} region */
export const ratedEffects = (region) => region?.effects.filter((effect) => !isHeld(effect)) ?? [];

/** @param {RegionEffects} region */
function heldNote({ effects }) {
  const names = effects.filter(isHeld).map(({ name }) => briefName(name));
  const text = `Held fixed here, and so not rated: ${shorten(names.join(", "), 200)}.`;
  return names.length > 0 && html("p", { class: "hint" }, text);
}

/** @param {string} cause In the server's words. */
export const declined = (cause) => html("p", { class: "notice warning" }, `Declined: ${cause}.`);

/** @param {Effect} effect */
function effectRow({ name, main, total, totalError }) {
  const [x1, x2] = [total - totalError, total + totalError].map(lengthOf);
  const bars = svg(
    "svg",
    { "aria-hidden": "true" },
    svg("rect", { class: "total", width: lengthOf(total), height: "100%" }),
    svg("rect", { class: "main", width: lengthOf(main), height: "100%" }),
    svg("line", { x1, x2, y1: "50%", y2: "50%" }),
  );
  const error = Math.round(100 * totalError);
  return html(
    "tr",
    {},
    nameCell(name),
    html("td", { class: "bars" }, bars),
    html("td", { class: "number" }, formatShare(main)),
    html(
      "td",
      { class: "number" },
      formatShare(total),
      error > 0 && html("span", { class: "hint" }, ` ± ${error}`),
    ),
  );
}

/** @param {RegionEffects} region */
function qualityNote({ quality, resultsUsed, effects, deviation }) {
  if (quality === undefined) return false;
  // Rounded down, so that only a perfect model reads as 1, and a declined one never as good enough.
  const rounded = (Math.floor(100 * quality) / 100).toFixed(2);
  const held = `Model quality ${rounded}, from ${counted(resultsUsed, "result")}`;
  const spread = ` The metric's standard deviation here is ${formatNumber(deviation, 3)}.`;
  const scale = "1 is perfect on held-out results, and 0 is no better than their mean";
  return html("p", { class: "hint" }, `${held}: ${scale}.`, effects.length > 0 && spread);
}

/**
 * The contents of a region's card.
 * @param {string} title
 * @param {RegionEffects | undefined} region
 * @returns {Child[]}
 */
export function regionEffects(title, region) {
  const heading = html("h3", {}, title);
  if (!region?.effects.length) {
    const cause = region?.refusalMessage || "there is no model";
    return [heading, declined(cause), region && qualityNote(region)];
  }
  const head = html(
    "tr",
    {},
    html("th", { colspan: 2 }, "Variable"),
    html("th", { class: "number" }, "Main"),
    html("th", { class: "number" }, "Total"),
  );
  const table = html(
    "table",
    { class: "effects", "aria-label": title },
    html("thead", {}, head),
    html("tbody", {}, ...ratedEffects(region).map(effectRow)),
  );
  const list = html("div", { class: "scroller" }, table);
  return [heading, list, heldNote(region), qualityNote(region)];
}
