// Shows shares of a whole: a mixture's parts, or the probabilities of a variable's values.

import { html, svg } from "./dom.js";
import { formatBeside } from "./format.js";

/** @import { Numeric } from "../server/messages.js" */
/** @typedef {{share: number, left: number, tint: string, text: string}} Segment */

/** The number of .tint-N classes in style.css. */
const TINTS = 8;
const MAX_DRAWN = 50;

/**
 * Formats a share in percent. It reads 0% or 100% only if it is exactly that.
 * @param {Numeric} share
 */
export const formatPercent = (share, digits = 6) =>
  `${formatBeside(100 * Number(share), [0, 100], digits)}%`;

/**
 * Whether the share at this position is drawn pale, to tell it from the earlier one of its color.
 * @param {number} position
 */
export const isPale = (position) => Math.floor(position / TINTS) % 2 === 1;

/**
 * Lays the shares end to end.
 * @param {number[]} shares
 * @param {(share: number, position: number) => string} textOf
 * @returns {Segment[]}
 */
export function segmentsOf(shares, textOf) {
  let total = 0;
  return shares.map((share, position) => ({
    share,
    left: (total += share) - share,
    tint: `tint-${position % TINTS}${isPale(position) ? " pale" : ""}`,
    text: textOf(share, position),
  }));
}

/**
 * The largest segments, from the largest down.
 * @param {Segment[]} segments
 * @param {number} count
 */
export const largestOf = (segments, count) =>
  segments.toSorted((a, b) => b.share - a.share).slice(0, count);

/**
 * A bar that is divided into the segments. A screen reader skips it, so give their texts as well.
 * @param {Segment[]} segments
 */
export function dividedBar(segments) {
  const boxes = largestOf(segments, MAX_DRAWN).map(({ share, left, tint, text }) => {
    const box = { x: `${100 * left}%`, width: `${100 * share}%`, height: "100%" };
    return svg("rect", { class: tint, ...box }, svg("title", {}, text));
  });
  return svg("svg", { class: "divided", "aria-hidden": "true" }, ...boxes);
}

/**
 * The segment's text, after a dot of its color.
 * @param {Segment} segment
 */
export const segmentKey = ({ tint, text }) => html("span", { class: `keyed ${tint}` }, text);
