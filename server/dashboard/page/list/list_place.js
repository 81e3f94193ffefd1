// Keeps the user's place in the list of sessions in the browser's history, so that Back and a
// reload return to it. What selects and orders the sessions is in the address, and can be shared.

/** @typedef {Record<"search" | "filter" | "state" | "order", string>} Query Empty: the default. */

/**
 * @typedef {object} Place
 * @property {Query} query
 * @property {string[]} pageTokens Of the pages after the first, up to the one on show.
 * @property {string[]} picked The sessions that are ticked for a comparison.
 * @property {number} scroll
 */

/** @returns {Place} */
export function readPlace() {
  const given = new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
  const [search, filter, state, order] = ["search", "filter", "state", "order"].map(
    (name) => given.get(name) ?? "",
  );
  const { pageTokens = [], picked = [], scroll = 0 } = history.state ?? {};
  return { query: { search, filter, state, order }, pageTokens, picked, scroll };
}

/** @param {Place} place */
function writePlace({ query, ...rest }) {
  const given = String(new URLSearchParams(Object.entries(query).filter(([, text]) => text)));
  history.replaceState(rest, "", given ? `#/?${given}` : "#/");
}

/**
 * Saves the place after each scroll, and on each click, since a click may leave the list.
 * @param {() => Place} current
 * @param {AbortSignal} lifetime
 * @returns {() => void} Saves the place now.
 */
export function placeKeeper(current, lifetime) {
  let address = location.hash;
  function save() {
    // The address changes a moment before the next view replaces the list.
    if (lifetime.aborted || location.hash !== address) return;
    writePlace(current());
    address = location.hash;
  }
  for (const type of ["scrollend", "click"]) addEventListener(type, save, { signal: lifetime });
  return save;
}
