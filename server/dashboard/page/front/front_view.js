// The section for a session with several objectives, in place of its progress and its best point.

import { plot } from "../common/charts.js";
import { card, fill, html, toolSection } from "../common/dom.js";
import { counted } from "../common/format.js";
import { button, enable } from "../common/widgets.js";
import { setupFacts, withoutBest } from "../sessions/best_view.js";
import { sampleRemark } from "../trials/sample_plots.js";
import { designCard } from "./design_card.js";
import { frontChart } from "./front_plot.js";
import { frontTable } from "./front_table.js";
import { hypervolumeCard } from "./hypervolume_card.js";
import { axisMenus } from "./name_widgets.js";
import { firstMemberId } from "./selection.js";
import { isLeader, kindKeys, objectiveDimensions, trialRows } from "./trial_rows.js";

/** @import { Snapshot } from "../sessions/session_view.js" */

const USAGE = "Click a dot for its design. The arrow keys go along the front.";
const PROJECTION = "A member that looks beaten here is better in another objective.";

/**
 * How many members each key moves on by.
 * @type {Record<string, number>}
 */
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/**
 * @param {import("./selection.js").Selection} selection
 * @param {import("./design_card.js").TrialLoader} loadTrial
 * @returns {import("../sessions/session_view.js").Part}
 */
export function frontView(selection, loadTrial) {
  /** @type {Snapshot | undefined} */
  let snapshot;
  /** @type {{x: string, y: string} | undefined} */
  let axes;
  /** @type {string[]} The members that the user can step through, from left to right. */
  let path = [];
  let chosenId = "";

  const chart = plot("Plot of the front");
  const menus = axisMenus((pair) => {
    axes = pair;
    draw();
  });
  const showsAll = html("input", { type: "checkbox", onchange: draw });
  const zoom = html("label", {}, showsAll, "Show distant trials");
  const legend = html("div", { class: "row hint" });
  const remarks = html("p", { class: "hint" });
  const frame = html(
    "div",
    { class: "front-plot", tabindex: 0, role: "group", "aria-label": "Members of the front" },
    chart.element,
  );
  const [previous, next] = [button("←", () => step(-1)), button("→", () => step(1))];
  [previous.ariaLabel, next.ariaLabel] = ["Member to the left", "Member to the right"];
  const design = designCard(loadTrial, previous, next);
  const noDesign = html("div", { class: "stack scroller point" });
  const noDesignCard = html("div", { class: "card design" }, noDesign);
  const table = frontTable(selection);
  const hypervolume = hypervolumeCard();
  const setup = html("div");
  const tools = html("div", { class: "row spread" }, menus.element, zoom);
  const plotCard = html("div", { class: "card" }, tools, frame, remarks);
  const element = toolSection(
    "Front",
    [legend],
    html("div", { class: "grid front" }, plotCard, design.element, noDesignCard),
    table.element,
    html("div", { class: "grid front" }, hypervolume.element, card("Setup", setup)),
  );

  /** @param {number} count */
  function step(count) {
    const index = Math.min(Math.max(path.indexOf(chosenId) + count, 0), path.length - 1);
    if (path.length > 0) selection.choose(path[index]);
  }

  frame.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEY_STEPS, event.key) || event.altKey) return;
    event.preventDefault();
    step(KEY_STEPS[event.key]);
  });

  /** @type {(snapshot: Snapshot, front: import("./front_messages.js").Front) => void} */
  function drawPlot(snapshot, front) {
    const objectives = objectiveDimensions(snapshot.overview);
    const names = objectives.map(({ name }) => name);
    axes ??= { x: names[0], y: names[1] };
    menus.show(names, axes);
    const pair = [names.indexOf(axes.x), names.indexOf(axes.y)];
    const rows = trialRows(snapshot, objectives);
    path = rows
      .filter((row) => isLeader(row) && selection.isBrushed(row.id))
      .sort((a, b) => a.values[pair[0]] - b.values[pair[0]])
      .map(({ id }) => id);
    enable(previous, path.length > 0 && path[0] !== chosenId);
    enable(next, path.length > 0 && path.at(-1) !== chosenId);

    const scene = { snapshot, objectives, rows, pair, chosenId, selection };
    const { shown, configure } = frontChart({ ...scene, showsAll: showsAll.checked });
    if (rows.length === 0) chart.clear("No trial has run to its end.");
    else chart.draw(configure, `The front has ${counted(front.size, "member")}. ${USAGE}`);

    const hasThreshold = pair.some((i) => objectives[i].threshold !== undefined);
    const hasErrors = front.members.some(({ standardErrors }) => standardErrors.length > 0);
    fill(
      legend,
      ...kindKeys(snapshot, shown),
      hasThreshold && rows.length > 0 && html("span", { class: "key limit" }, "Threshold"),
      hasErrors && html("span", { class: "mark as-error" }, "Standard error"),
      sampleRemark(snapshot.overview),
    );
    const distant = rows.length - shown.length;
    zoom.hidden = distant === 0 && !showsAll.checked;
    const sentences = [
      USAGE,
      objectives.length > 2 && PROJECTION,
      distant > 0 && `The plot leaves out ${counted(distant, "trial")} far from the front.`,
    ];
    fill(remarks, front.members.length > 0 && sentences.filter(Boolean).join(" "));
  }

  function draw() {
    element.hidden = !snapshot?.front;
    if (!snapshot?.front) return;
    const { overview, front } = snapshot;
    chosenId = selection.chosenId() || firstMemberId(front);
    design.element.hidden = chosenId === "";
    noDesignCard.hidden = chosenId !== "";
    table.element.hidden = front.members.length === 0;
    drawPlot(snapshot, front);
    if (chosenId) design.show(snapshot, chosenId);
    else fill(noDesign, ...withoutBest(overview.session));
    table.show(overview, front, chosenId);
  }

  selection.on("choice", draw);
  selection.on("brush", draw);
  return {
    element,
    update(current) {
      snapshot = current;
      draw();
      if (!current.front) return;
      hypervolume.show(current.front, current.overview.session.progress);
      fill(setup, setupFacts(current.overview.session));
    },
    dispose() {
      snapshot = undefined;
      chart.dispose();
      hypervolume.dispose();
    },
  };
}
