// Shows the user's names in menus and tables, where a long name is shortened.

import { fill, html } from "../common/dom.js";
import { shortName } from "../common/names.js";

const MAX_LENGTH = 28;

/** @param {string} name */
export const briefName = (name) => shortName(name, MAX_LENGTH);

/**
 * The heading of a table's row.
 * @param {string} name
 */
export const nameCell = (name) => html("th", { scope: "row", title: name }, briefName(name));

/**
 * Makes a menu whose entries change as the session goes on.
 * @param {string} label
 * @param {(name: string) => void} onChange
 */
export function nameMenu(label, onChange) {
  const select = html("select", { "aria-label": label, onchange: () => onChange(select.value) });
  /** @param {string} name */
  const option = (name) => html("option", { value: name }, briefName(name));
  return {
    element: html("label", { class: "name-menu" }, label, select),
    /** @type {(names: string[], current: string) => void} */
    show(names, current) {
      fill(select, ...names.map(option));
      if (select.value !== current) select.value = current;
    },
  };
}

/**
 * Makes the menus for the two axes of a plot. Picking the other axis's name swaps the two.
 * @param {(pair: {x: string, y: string}) => void} onChange
 */
export function axisMenus(onChange) {
  let [x, y] = ["", ""];
  /** @type {string[]} */
  let offered = [];
  const across = nameMenu("Across", (name) => pick({ x: name, y: name === y ? x : y }));
  const up = nameMenu("Up", (name) => pick({ x: name === x ? y : x, y: name }));

  /** @type {(names: string[], pair: {x: string, y: string}) => void} */
  function show(names, pair) {
    [offered, { x, y }] = [names, pair];
    across.show(names, x);
    up.show(names, y);
  }

  /**
   * The plot may follow much later, and a second pick until then must not undo this one.
   * @param {{x: string, y: string}} pair
   */
  function pick(pair) {
    show(offered, pair);
    onChange(pair);
  }

  return { element: html("div", { class: "row" }, across.element, up.element), show };
}
