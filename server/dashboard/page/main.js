// The dashboard's entry point. It shows the view that the address names.

import { missingCard } from "./common/missing_view.js";
import { explorerView } from "./explorer/explorer_view.js";
import { access, token } from "./server/api.js";
import { tokenView } from "./server/token_view.js";
import { sessionListView } from "./sessions/session_list.js";
import { sessionPage } from "./sessions/session_page.js";

/** @import { View } from "./common/dom.js" */
/** @typedef {{title: string, tab?: string, open: () => View}} Route */

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const signOut = /** @type {HTMLElement} */ (document.getElementById("forget-token"));
/** @type {View | undefined} */
let view;

/** @type {(title: string, explanation: string) => Route} */
const errorRoute = (title, explanation) => ({
  title,
  open: () => ({ element: missingCard(title, explanation), dispose() {} }),
});

/**
 * @param {string} hash
 * @returns {Route}
 */
function routeOf(hash) {
  if (["", "#/"].includes(hash)) return { title: "Sessions", tab: "#/", open: sessionListView };
  if (/^#\/explorer($|\?)/.test(hash)) {
    return { title: "Geometry explorer", tab: "#/explorer", open: explorerView };
  }
  // Unlike decodeURIComponent, this takes a stray percent sign as it is.
  const escaped = hash.match(/^#\/sessions\/(.+)$/)?.[1].replace(/[+&]/g, encodeURIComponent);
  const id = escaped && new URLSearchParams(`id=${escaped}`).get("id");
  if (!id) return errorRoute("No such page", `The dashboard has nothing at ${hash}.`);
  if (id === "." || id === "..") {
    return errorRoute("Out of reach", `A browser cannot ask for “${id}”. Use the command line.`);
  }
  return { title: id, tab: "#/", open: () => sessionPage(id, navigate) };
}

/** @param {Route} route */
function show({ title, tab, open }) {
  view?.dispose();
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
  app.focus({ preventScroll: true });
}

access.addEventListener("unauthenticated", () => {
  const refused = token.get() !== null;
  token.forget();
  show({ title: "Sign in", open: () => tokenView(refused, navigate) });
  app.querySelector("input")?.focus();
});
access.addEventListener("denied", (event) => {
  const { detail } = /** @type {CustomEvent<string>} */ (event);
  show(errorRoute("The server does not let you in", detail));
});
signOut.addEventListener("click", () => {
  token.forget();
  navigate();
});
addEventListener("hashchange", navigate);
show(routeOf(location.hash));
