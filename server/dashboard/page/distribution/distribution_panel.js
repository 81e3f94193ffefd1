// Panels: cards of a session's page that are hidden while they have nothing to show.

import { plot } from "../common/charts.js";
import { card, fill, html } from "../common/dom.js";
import { formatCount } from "../common/format.js";

/** @import { Configuration } from "../common/charts.js" */
/** @import { Part, Snapshot } from "../sessions/session_view.js" */

/**
 * @param {string} title
 * @param {Node[]} body
 * @param {(snapshot: Snapshot, reveal: (reading: string) => void) => void} draw If there is
 *   something to show, it calls `reveal` with a sentence on how to read it, and draws into `body`.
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
 * @typedef {object} Figure The content of a panel that holds one chart.
 * @property {string} reading A sentence on how to read the chart.
 * @property {string} description For a screen reader.
 * @property {() => Configuration} configuration
 */

/**
 * @param {string} title
 * @param {(snapshot: Snapshot) => Figure | undefined} figureOf Undefined hides the panel.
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
 * A sentence that says how many of the variables are shown. Empty if all are.
 * @param {number} shown
 * @param {number} all
 */
export const firstOf = (shown, all) =>
  shown < all ? ` The first ${formatCount(shown)} of ${formatCount(all)} variables.` : "";

/** Puts "x[2]" before "x[10]". */
export const byName = new Intl.Collator("en", { numeric: true }).compare;
