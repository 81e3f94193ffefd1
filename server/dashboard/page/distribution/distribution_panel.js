// A card that is shown only while it applies.

import { plot } from "../common/charts.js";
import { card, fill, html } from "../common/dom.js";
import { formatCount } from "../common/format.js";

/** @import { Configuration } from "../common/charts.js" */
/** @import { Part, Snapshot } from "../sessions/session_view.js" */

/**
 * @param {string} title
 * @param {Node[]} body
 * @param {(snapshot: Snapshot, reveal: (reading: string) => void) => void} draw If the panel
 *   applies, it calls `reveal` with how to read it, and then draws into `body`.
 * @returns {Part}
 */
export function panel(title, body, draw, dispose = () => {}) {
  const hint = html("p", { class: "hint" });
  const element = card(title, hint, ...body);
  element.role = "group";
  element.ariaLabel = title;
  element.hidden = true;
  return {
    element,
    update(snapshot) {
      let applies = false;
      draw(snapshot, (reading) => {
        applies = true;
        element.hidden = false;
        fill(hint, reading);
      });
      element.hidden = !applies;
    },
    dispose,
  };
}

/**
 * @typedef {object} Figure
 * @property {string} reading
 * @property {string} description For a screen reader.
 * @property {() => Configuration} configuration
 */

/**
 * @param {string} title
 * @param {(snapshot: Snapshot) => Figure | undefined} figureOf Nothing if it does not apply.
 */
export function chartPanel(title, figureOf) {
  const chart = plot(title);
  return panel(
    title,
    [chart.element],
    (snapshot, reveal) => {
      const figure = figureOf(snapshot);
      if (!figure) return;
      reveal(figure.reading);
      chart.draw(figure.configuration, figure.description);
    },
    chart.dispose,
  );
}

/**
 * A sentence on a limit. Empty if nothing is left out.
 * @param {number} shown
 * @param {number} all
 */
export const firstOf = (shown, all) =>
  shown < all ? ` The first ${formatCount(shown)} of ${formatCount(all)} variables.` : "";

/** Puts "x[2]" before "x[10]". */
export const byName = new Intl.Collator("en", { numeric: true }).compare;
