// The headings of a table that is sorted by a click on one of them.

import { html } from "./dom.js";

/** @import { Attributes, Child } from "./dom.js" */
/** @typedef {{key: string, descending: boolean}} Order */

/**
 * A column's heading. It holds a button of the class "sort", whose value is the key.
 * @param {string} text
 * @param {string | undefined} key Unset: the column cannot be sorted.
 * @param {Order | undefined} order Unset: the table cannot be sorted.
 * @param {Attributes} attributes
 * @param {Child} [mark] Stands after the text.
 */
export function sortHeading(text, key, order, attributes, mark) {
  const direction = order?.descending ? "descending" : "ascending";
  return html(
    "th",
    { ...attributes, "aria-sort": key && key === order?.key ? direction : undefined },
    key && order ? html("button", { class: "sort", value: key }, text) : text,
    mark,
  );
}

/**
 * The order after a click on a heading. A second click reverses the first.
 * @param {Order} order
 * @param {string} key
 * @param {boolean} descendsFirst
 * @returns {Order}
 */
export const orderAfterClick = (order, key, descendsFirst) => ({
  key,
  descending: key === order.key ? !order.descending : descendsFirst,
});

/**
 * The order as the API's `order_by` takes it.
 * @param {Order} order
 */
export const orderText = ({ key, descending }) => (descending ? `${key} desc` : key);
