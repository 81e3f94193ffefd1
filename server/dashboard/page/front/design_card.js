// The card that shows the design which the user has chosen in a plot or a table.

import { fill, html } from "../common/dom.js";
import { formatError } from "../common/estimate.js";
import { counted, MISSING } from "../common/format.js";
import { namedValues, pointTables } from "../trials/point_tables.js";
import { copyPointButton } from "../trials/trial_details.js";
import { briefName } from "./name_widgets.js";
import { allDimensions, kindNames, objectiveDimensions, trialRows } from "./trial_rows.js";

/** @import { Child } from "../common/dom.js" */
/** @import { Trial } from "../server/messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */
/** @import { FrontMember } from "./front_messages.js" */
/** @typedef {(id: string) => Promise<Trial | undefined>} TrialLoader Unset: it cannot be had. */

const ONLY_SAMPLED = "The whole trial is not at hand, so these are only the numbers of the plots.";

/**
 * A member's value of one objective, with its standard error if it has one.
 * @param {FrontMember} member
 * @param {import("./trial_rows.js").Dimension} objective
 * @param {number} index The objective's.
 */
export const formatMemberValue = ({ values, standardErrors }, { format }, index) =>
  `${format(values[index])} ${formatError({ standardError: standardErrors[index] })}`.trim();

/**
 * @param {Snapshot} snapshot
 * @param {FrontMember} member
 */
function objectiveTable({ overview }, member) {
  const means = `Objectives: means of ${counted(member.results, "result")}, with standard errors`;
  const noisy = member.results === "1" ? "Objectives: a single draw, not confirmed" : means;
  return namedValues(
    overview.session.spec.noisy ? noisy : "Objectives",
    [...objectiveDimensions(overview).entries()],
    ([i, objective]) => [
      html("span", { title: objective.name }, briefName(objective.name)),
      html("code", {}, formatMemberValue(member, objective, i)),
    ],
  );
}

/**
 * The member's trial without the metrics that would only repeat the table of its objectives.
 * @param {import("../server/messages.js").Spec} spec
 * @param {FrontMember} member
 * @returns {Trial}
 */
function withoutObjectives({ objectives, constraints, noisy }, { trial }) {
  /** @type {(list: {metric: string}[], name: string) => boolean} */
  const names = (list, name) => list.some(({ metric }) => metric === name);
  /** @param {[string, unknown]} entry */
  const tellsMore = ([name]) => noisy || !names(objectives, name) || names(constraints, name);
  const [metrics, derived] = [trial.metrics, trial.derived].map((all) =>
    Object.fromEntries(Object.entries(all).filter(tellsMore)),
  );
  return { ...trial, metrics, derived };
}

/**
 * What the overview's sample knows of a trial.
 * @param {Snapshot} snapshot
 * @param {string} id
 */
function sampledTable(snapshot, id) {
  const dimensions = allDimensions(snapshot.overview);
  const values = trialRows(snapshot, dimensions).find((row) => row.id === id)?.values ?? [];
  return namedValues(ONLY_SAMPLED, [...values.entries()], ([i, value]) => [
    dimensions[i].name,
    html("code", {}, Number.isNaN(value) ? MISSING : dimensions[i].format(value)),
  ]);
}

/**
 * The badges that say how the trial stands to the others.
 * @param {Snapshot} snapshot
 * @param {FrontMember | undefined} member
 * @param {Trial | undefined} trial
 */
function standing(snapshot, member, trial) {
  /** @type {(tone: string, text: string) => Child} */
  const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);
  if (member) {
    const beyond = member.beyondThresholds && badge("warning", "beyond the thresholds");
    return [badge("accent", "on the front"), beyond];
  }
  if (!trial) return [];
  if (!trial.feasible) return [badge("warning", "infeasible")];
  return [badge("", kindNames(snapshot).completed.toLowerCase())];
}

/**
 * @param {TrialLoader} loadTrial
 * @param {HTMLElement[]} buttons
 */
export function designCard(loadTrial, ...buttons) {
  /** @type {{snapshot: Snapshot, id: string}} */
  let wanted;
  /** @type {Trial | undefined} */
  let shown;
  /** @type {{id: string, done: boolean, trial?: Trial} | undefined} */
  let loading;
  const heading = html("div", { class: "row", role: "status" });
  const body = html("div", { class: "stack scroller point" });
  const copy = copyPointButton(() => ({
    spec: wanted.snapshot.overview.session.spec,
    trial: /** @type {Trial} */ (shown),
  }));
  const tools = html("div", { class: "row" }, ...buttons, copy);

  /** @param {string} id */
  async function load(id) {
    /** @type {NonNullable<typeof loading>} */
    const attempt = (loading = { id, done: false });
    attempt.trial = await loadTrial(id);
    attempt.done = true;
    if (attempt === loading) draw();
  }

  function draw() {
    const { snapshot, id } = wanted;
    const { spec, bestTrial } = snapshot.overview.session;
    const member = snapshot.front?.members.find(({ trial }) => trial.id === id);
    const known = member?.trial ?? [bestTrial, shown].find((trial) => trial?.id === id);
    if (!known && loading?.id !== id) return void load(id);
    if (!known && !loading?.done) return;
    shown = known ?? loading?.trial;
    copy.hidden = !shown;
    fill(heading, html("h3", {}, `Trial ${id}`), ...standing(snapshot, member, shown));
    const rest = member ? withoutObjectives(spec, member) : shown;
    const tables = rest ? pointTables(spec, rest) : [sampledTable(snapshot, id)];
    fill(body, member && objectiveTable(snapshot, member), ...tables);
  }

  const attributes = { class: "card design", role: "group", "aria-label": "Chosen design" };
  return {
    element: html("div", attributes, html("div", { class: "row spread" }, heading, tools), body),
    /** @type {(snapshot: Snapshot, id: string) => void} */
    show(snapshot, id) {
      wanted = { snapshot, id };
      draw();
    },
  };
}
