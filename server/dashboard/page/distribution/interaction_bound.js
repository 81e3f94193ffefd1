// The panel that says how far a learned model can be trusted, and what its bound says about the
// best trial.

import { facts, fill, html } from "../common/dom.js";
import { counted, formatBeside, formatNumber } from "../common/format.js";
import { panel } from "./distribution_panel.js";
import { termsByStrength } from "./interaction_graph.js";

/** @import { Analysis, LearnedModel } from "../server/distribution_messages.js" */
/** @import { Snapshot } from "../sessions/session_view.js" */

// A number below this share of the sum of the coefficients' magnitudes is taken for rounding error.
const ROUNDING = 1e-9;
const BEATEN =
  "The best trial is better than any value of the model. So the model's bound is no bound of the " +
  "objective, and the objective may have better points.";
const IGNORES_CONSTRAINTS = "The model ignores the constraints, so its best points may break them.";

/** The texts for each kind of model. */
const KINDS = {
  exact: {
    badge: "exact",
    tone: "good",
    meaning: "The model has reproduced every result, with more results than it has terms.",
    caveat: "That holds for the objective too, unless it has a term that no result has revealed.",
  },
  approximate: {
    badge: "approximate",
    tone: "warning",
    meaning: "The model fits the results only roughly, so its bound does not bind the objective.",
    caveat: "The model is not exact, so the objective may have better points.",
  },
  ranks: {
    badge: "of ranks",
    tone: "warning",
    meaning: "The model predicts the order of the results, not their values.",
    caveat: "Its numbers are not in the objective's units, and do not bound it.",
  },
};

/** @param {LearnedModel} model */
const kindOf = ({ ofRanks, exact }) => KINDS[ofRanks ? "ranks" : exact ? "exact" : "approximate"];

/** @param {LearnedModel} model */
export const roundingOf = ({ polynomial }) =>
  ROUNDING * polynomial.terms.reduce((sum, { coefficient }) => sum + Math.abs(coefficient), 0);

/**
 * Formats a number of the model. An exact model gets more digits, to tell a bound from a value just
 * above it.
 * @param {number} number
 * @param {LearnedModel} model
 */
const precise = (number, model) =>
  formatNumber(Math.abs(number) < roundingOf(model) ? 0 : number, model.exact ? 8 : 5);

/**
 * @param {Analysis} analysis
 * @returns {[string, string | undefined][]}
 */
function boundFacts({ model, direction, bound, optimum, gap }) {
  const [side, best] = direction.endsWith("MAXIMIZE") ? ["upper", "maximum"] : ["lower", "minimum"];
  const looseness = bound.converged ? "" : " (cut off at the work limit; it may be loose)";
  return [
    [`Model's ${side} bound (LP)`, precise(bound.value, model) + looseness],
    [`Model's ${best}`, optimum && precise(optimum.value, model)],
    ["Best value", gap && `${formatNumber(gap.bestValue, 8)} (trial ${gap.bestTrialId})`],
    ["Model at that trial", gap && precise(gap.predicted, model)],
  ];
}

/**
 * Whether the best value is better than the model allows, which shows that the model is wrong.
 * @param {Analysis} analysis
 */
function beatsModel({ model, direction, bound, optimum, gap }) {
  if (!gap || model.ofRanks) return false;
  // An exact model's optimum may miss the best value by the fit's error, but its bound does not.
  const limit = (model.exact ? bound : (optimum ?? bound)).value;
  const gain = direction.endsWith("MAXIMIZE") ? gap.bestValue - limit : limit - gap.bestValue;
  return gain > roundingOf(model);
}

/** @param {Analysis} analysis */
function verdict(analysis) {
  const { model, gap } = analysis;
  if (!gap) return html("p", { class: "notice" }, "No trial is feasible.");
  const constraints = gap.ignoresConstraints && ` ${IGNORES_CONSTRAINTS}`;
  if (beatsModel(analysis)) return html("p", { class: "notice warning" }, BEATEN, constraints);
  const { tone, caveat } = kindOf(model);
  const claim =
    gap.distance === 0
      ? "The best trial is an optimum of the model."
      : `The best trial is at most ${precise(gap.distance, model)} from the model's optimum.`;
  const shownTone = tone === "good" && gap.distance > 0 ? "accent" : tone;
  return html("p", { class: `notice ${shownTone}` }, `${claim} ${caveat}`, constraints);
}

/**
 * Whether the model or the best trial has changed since the analysis was made.
 * @param {Analysis} analysis
 * @param {Snapshot} snapshot
 */
function isOutdated({ model, gap }, { overview, distribution }) {
  const { bestTrialId, bestValue } = overview.session.progress;
  const [then, now] = [model, distribution.model].map((each) =>
    JSON.stringify([each?.polynomial.terms, each?.exact]),
  );
  return then !== now || (gap?.bestTrialId ?? "0") !== bestTrialId || gap?.bestValue !== bestValue;
}

/** @param {Snapshot} snapshot */
function boundParts(snapshot) {
  const { analysis, analysisNote } = snapshot;
  if (!analysis) return [html("p", { class: "muted" }, analysisNote ?? "No bound was computed.")];
  if (!isOutdated(analysis, snapshot)) return [facts(boundFacts(analysis)), verdict(analysis)];
  // Newer results may contradict what the analysis says of the best trial.
  const age = `As of the model fitted to ${counted(analysis.model.results, "result")}.`;
  return [
    facts(boundFacts({ ...analysis, gap: undefined })),
    html("p", { class: "notice" }, `${age} The search has moved since, so there is no verdict.`),
  ];
}

/** @param {LearnedModel} model */
function modelFacts(model) {
  const { badge, tone } = kindOf(model);
  const { heldOutR2: r2, heldOutRankCorrelation: rho } = model;
  const terms = termsByStrength(model.polynomial);
  return facts([
    ["Model", html("span", { class: `badge ${tone}` }, badge)],
    ["Size", `${counted(terms.length, "term")}, from ${counted(model.results, "result")}`],
    ["Held-out R²", !model.exact && r2 !== undefined && formatBeside(r2, [1], 3)],
    ["Held-out Spearman", !model.exact && rho !== undefined && formatBeside(rho, [1], 3)],
  ]);
}

export function boundPanel() {
  const body = html("div", { class: "bound" });
  return panel("Bound", [body], (snapshot, reveal) => {
    const { model } = snapshot.distribution;
    if (!model) return;
    reveal(kindOf(model).meaning);
    fill(body, modelFacts(model), ...boundParts(snapshot));
  });
}
