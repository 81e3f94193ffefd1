// The dashboard's entry point. It shows the view that the address names.

import { missingCard } from "./common/missing_view.js";
import { forgetNames } from "./common/names.js";
import { comparisonPage } from "./comparison/comparison_page.js";
import { explorerView } from "./explorer/explorer_view.js";
import { sessionListView } from "./list/session_list.js";
import { access, token } from "./server/api.js";
import { callerDisplay } from "./server/caller.js";
import { tokenView } from "./server/token_view.js";
import { sessionPage } from "./sessions/session_page.js";

/** @import { View } from "./common/dom.js" */
/** @typedef {{title: string, tab?: string, open: () => View}} Route */

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const signOut = /** @type {HTMLElement} */ (document.getElementById("forget-token"));
const caller = callerDisplay(/** @type {HTMLElement} */ (document.getElementById("caller")));
/** @type {View | undefined} */
let view;

/** @type {(title: string, explanation: string) => Route} */
const errorRoute = (title, explanation) => ({
  title,
  open: () => ({ element: missingCard(title, explanation), dispose() {} }),
});

/**
 * The route for the first of the sessions whose name a browser would take for a part of a path.
 * @param {string[]} ids
 */
function outOfReach(...ids) {
  const id = ids.find((each) => each === "." || each === "..");
  if (!id) return undefined;
  return errorRoute("Out of reach", `A browser cannot ask for “${id}”. Use the command line.`);
}

/**
 * @param {URLSearchParams} query
 * @returns {Route}
 */
function comparisonRoute(query) {
  const [a, b] = [query.get("a"), query.get("b")];
  if (!a || !b || a === b) {
    return errorRoute("Nothing to compare", "Tick two different sessions in the list.");
  }
  const route = { title: `${a} and ${b}`, tab: "#/", open: () => comparisonPage([a, b]) };
  return outOfReach(a, b) ?? route;
}

/**
 * @param {string} hash
 * @returns {Route}
 */
function routeOf(hash) {
  if (/^$|^#\/($|\?)/.test(hash)) return { title: "Sessions", tab: "#/", open: sessionListView };
  if (/^#\/compare($|\?)/.test(hash)) {
    return comparisonRoute(new URLSearchParams(hash.slice("#/compare".length)));
  }
  if (/^#\/explorer($|\?)/.test(hash)) {
    return { title: "Geometry explorer", tab: "#/explorer", open: explorerView };
  }
  // Unlike decodeURIComponent, this takes a stray percent sign as it is.
  const escaped = hash.match(/^#\/sessions\/(.+)$/)?.[1].replace(/[+&]/g, encodeURIComponent);
  const id = escaped && new URLSearchParams(`id=${escaped}`).get("id");
  if (!id) return errorRoute("No such page", `The dashboard has nothing at ${hash}.`);
  return outOfReach(id) ?? { title: id, tab: "#/", open: () => sessionPage(id, navigate) };
}

/** @param {Route} route */
function show({ title, tab, open }) {
  view?.dispose();
  forgetNames();
  view = open();
  app.replaceChildren(view.element);
  document.title = `${title} · natgrad`;
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.getAttribute("href") === tab ? "page" : null;
  }
  signOut.hidden = !token.get();
  scrollTo(0, 0);
}

function navigate() {
  show(routeOf(location.hash));
  caller.refresh();
  app.focus({ preventScroll: true });
}

access.addEventListener("unauthenticated", () => {
  const refused = token.get() !== null;
  token.forget();
  caller.forget();
  show({ title: "Sign in", open: () => tokenView(refused, navigate) });
  app.querySelector("input")?.focus();
});
access.addEventListener("denied", (event) => {
  const { detail } = /** @type {CustomEvent<string>} */ (event);
  caller.forget();
  show(errorRoute("The server does not let you in", detail));
});
signOut.addEventListener("click", () => {
  token.forget();
  caller.forget();
  navigate();
});
addEventListener("hashchange", navigate);
// A view is still empty when the browser would scroll it, so the list restores its own position.
history.scrollRestoration = "manual";
show(routeOf(location.hash));
caller.refresh();
