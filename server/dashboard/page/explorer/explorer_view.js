// The geometry explorer: a page that draws the gradient flows of a polynomial in two spins.

import { card, fill, html } from "../common/dom.js";
import { controlsView } from "./explorer_controls.js";
import { planeView } from "./explorer_plane.js";
import { hashOf, settingsOf, startCoordinate } from "./explorer_settings.js";
import { pictureSource } from "./explorer_source.js";
import { criticalTable, flowTable, legend } from "./explorer_tables.js";

/** @import { Settings } from "./explorer_settings.js" */
/** @import { Picture } from "./explorer_source.js" */

// Browsers limit how often a page may change its address.
const ADDRESS_DELAY_MS = 350;
const INTRODUCTION =
  "A search moves a distribution so as to improve its expected value. Here are the " +
  "exact paths of the vanilla and the natural gradient, for two variables that are ±1.";

/** @returns {import("../common/dom.js").View} */
export function explorerView() {
  let settings = settingsOf(location.hash);
  /** @type {Picture | undefined} */
  let shown;
  let addressTimer = 0;

  const controls = controlsView(() => settings, change);
  const plane = planeView(
    () => settings,
    (start) => change({ start: start.map((at) => startCoordinate(at, settings.parameters)) }),
  );
  const [key, flows, criticalPoints] = [0, 1, 2].map(() => html("div", { class: "stack" }));
  const body = html(
    "div",
    { class: "explorer" },
    controls.polynomial,
    html("div", { class: "card picture" }, plane.element, key),
    controls.family,
    card("Flows", flows),
    card("Critical points", criticalPoints),
  );

  const source = pictureSource(
    (picture) => {
      shown = picture;
      plane.draw(picture);
      fill(key, ...legend(picture));
      fill(flows, ...flowTable(picture));
      fill(criticalPoints, ...criticalTable(picture));
      if (picture.settings !== settings) return;
      controls.showPicture(picture);
      body.classList.remove("outdated");
      body.ariaBusy = "false";
    },
    (error) => {
      controls.showError(error);
      body.classList.add("outdated");
      body.ariaBusy = "false";
    },
  );

  function load() {
    controls.showSettings(settings);
    body.ariaBusy = "true";
    source.request(settings);
  }

  /** @param {Partial<Settings>} changes */
  function change(changes) {
    const { parameters, start } = changes;
    settings = { ...settings, ...changes };
    if (parameters && !start) {
      // The same distribution, in the other parameters.
      const converted = shown?.start[parameters] ?? [];
      settings.start = [0, 1].map((i) => startCoordinate(converted[i], parameters));
    }
    load();
    clearTimeout(addressTimer);
    addressTimer = setTimeout(
      () => history.replaceState(null, "", hashOf(settings)),
      ADDRESS_DELAY_MS,
    );
  }

  load();
  return {
    element: html(
      "div",
      { class: "stack" },
      html("h1", {}, "Geometry explorer"),
      html("p", { class: "muted" }, INTRODUCTION),
      controls.examples,
      body,
    ),
    dispose() {
      clearTimeout(addressTimer);
      source.dispose();
    },
  };
}
