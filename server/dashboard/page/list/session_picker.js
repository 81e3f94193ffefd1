// The choice of two sessions to compare: the table's checkboxes, and the bar that leads on.

import { fill, html } from "../common/dom.js";
import { learnNames, shortName } from "../common/names.js";
import { button } from "../common/widgets.js";
import { comparisonAddress } from "../comparison/comparison_page.js";

/**
 * @param {HTMLElement} rows Holds the table.
 * @param {string[]} initial
 */
export function sessionPicker(rows, initial) {
  let picked = initial;
  const names = html("p", { role: "status" });
  const link = html("a", { class: "compare" }, "Compare");
  const clear = button("Clear", () => pick([]));
  const element = html("div", { class: "row picker" }, names, link, clear);

  rows.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    const others = picked.filter((id) => id !== target.value);
    // A third session replaces the second, so that one session can be compared with many in turn.
    pick(target.checked ? [...others.slice(0, 1), target.value] : others);
  });

  /** @param {string[]} ids */
  function pick(ids) {
    picked = ids;
    show();
  }

  function show() {
    for (const box of rows.querySelectorAll("input")) box.checked = picked.includes(box.value);
    element.hidden = picked.length === 0;
    link.hidden = picked.length < 2;
    if (!link.hidden) link.href = comparisonAddress(picked);
    learnNames(picked);
    const [first, second] = picked.map((id) => html("strong", {}, shortName(id, 40)));
    fill(names, first, " and ", second ?? "… Tick a second session to compare the two.");
  }

  show();
  return { element, show, picked: () => picked };
}
