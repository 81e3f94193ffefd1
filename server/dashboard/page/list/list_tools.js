// The controls that search, filter and order the list of sessions.

import { html } from "../common/dom.js";
import { orderAfterClick, orderText } from "../common/sorting.js";
import { allOf, chooser, typedFilter } from "../common/widgets.js";

/** @import { Query } from "./list_place.js" */

const STATES = { "": "all", active: "active", paused: "paused", stopped: "stopped" };
/** The values of ListSessions.order_by. A phone hides most headings, so a menu has them all. */
const ORDERS = {
  id: "name, A to Z",
  "id desc": "name, Z to A",
  "update_time desc": "last changed",
  update_time: "longest unchanged",
  "create_time desc": "newest",
  create_time: "oldest",
  "evaluations desc": "most evaluations",
  evaluations: "fewest evaluations",
  value: "lowest value",
  "value desc": "highest value",
  state: "active first",
  "state desc": "stopped first",
};
const DESCENDING_FIRST = ["update_time", "evaluations"];
// A search reads every session, so it waits for a pause in the typing. Not tuned.
const TYPING_PAUSE_MS = 200;

/**
 * @param {Query} initial
 * @param {() => void} onChange
 */
export function listTools(initial, onChange) {
  let searched = initial.search;
  let typingTimer = 0;
  const search = html("input", {
    type: "search",
    value: searched,
    placeholder: "Search names and labels",
    "aria-label": "Search",
    spellcheck: "false",
    autocapitalize: "off",
    oninput() {
      clearTimeout(typingTimer);
      typingTimer = setTimeout(enterSearch, TYPING_PAUSE_MS);
    },
  });
  const typed = typedFilter("labels.team = rf", onChange, initial.filter);
  const states = chooser("State", STATES, onChange);
  const orders = chooser("Order", ORDERS, onChange);
  states.set(initial.state);
  orders.set(initial.order);

  function enterSearch() {
    searched = search.value.trim();
    onChange();
  }

  function order() {
    const [key, direction] = orders.value().split(" ");
    return { key, descending: direction === "desc" };
  }

  const controls = [search, typed.element, states.element, orders.element];
  return {
    element: html("div", { class: "row list-tools" }, ...controls),
    order,
    narrow: typed.narrow,
    /** @param {string} key Of the heading that was clicked. */
    sortBy(key) {
      orders.set(orderText(orderAfterClick(order(), key, DESCENDING_FIRST.includes(key))));
      onChange();
    },
    /** @returns {Query} */
    query: () => ({
      search: searched,
      filter: typed.filter(),
      state: states.value(),
      order: orders.value() === "id" ? "" : orders.value(),
    }),
    /** The fields of ListSessionsRequest that the controls set. */
    request: () => ({
      search: searched,
      filter: allOf(states.value() && `state = ${states.value()}`, typed.filter()),
      orderBy: orders.value(),
    }),
    dispose: () => clearTimeout(typingTimer),
  };
}
