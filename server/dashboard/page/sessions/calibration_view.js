// The section that shows a calibration's standard errors, strongest correlations and residuals.

import { axis, color } from "../common/charts.js";
import { facts, fill, html, section } from "../common/dom.js";
import { counted, formatCount, formatNumber } from "../common/format.js";
import { chartPanel, panel } from "../distribution/distribution_panel.js";

/** @import { FittedVariable, Uncertainty } from "../server/messages.js" */

const MAX_VARIABLES = 100;
const STRONGEST_PAIRS = 10;
// A longer list of residuals is split into this many stretches, and only the least and the greatest
// of each are drawn.
const MAX_STRETCHES = 1000;

/** @type {Record<string, string>} */
const WITHOUT_ERROR = {
  FITTED_STATE_UNIDENTIFIED: "the data cannot identify it",
  FITTED_STATE_AT_BOUND: "held by its bound",
  FITTED_STATE_HELD: "taken as fixed",
};

/** @param {FittedVariable[]} variables */
function errorTable(variables) {
  const isHeld = (/** @type {FittedVariable} */ { state }) => state === "FITTED_STATE_HELD";
  const rows = variables
    .filter((variable, i) => i < MAX_VARIABLES || !isHeld(variable))
    .map(({ name, value, standardError, state }) =>
      html(
        "tr",
        {},
        html("th", { scope: "row" }, name),
        html("td", {}, html("code", {}, formatNumber(value))),
        html(
          "td",
          {},
          standardError === undefined
            ? html("span", { class: "badge warning" }, WITHOUT_ERROR[state] ?? "none")
            : html("code", {}, `± ${formatNumber(standardError, 3)}`),
        ),
      ),
    );
  return html("table", { class: "named" }, html("tbody", {}, ...rows));
}

function errorPanel() {
  const body = html("div", { class: "scroller" });
  return panel("Standard errors", [body], ({ uncertainty, uncertaintyNote }, reveal) => {
    if (!uncertainty || uncertainty.refusal !== "UNCERTAINTY_REFUSAL_UNSPECIFIED") {
      reveal(uncertainty ? `None: ${uncertainty.refusalMessage}.` : (uncertaintyNote ?? ""));
      return fill(body);
    }
    const { trialId, residualDeviation, degreesOfFreedom, variables } = uncertainty;
    reveal(
      `At trial ${trialId}. The residuals' deviation is ${formatNumber(residualDeviation, 4)}, ` +
        `with ${counted(degreesOfFreedom, "degree")} of freedom.`,
    );
    fill(body, errorTable(variables));
  });
}

function correlationPanel() {
  const body = html("div");
  return panel("Strongest correlations", [body], ({ uncertainty }, reveal) => {
    const { variables = [], correlations = [] } = uncertainty ?? {};
    const names = variables.filter((each) => each.standardError !== undefined).map((v) => v.name);
    const pairs = names
      .flatMap((first, row) =>
        names.slice(0, row).map((second, column) => ({
          label: `${second}, ${first}`,
          correlation: correlations[row * names.length + column],
        })),
      )
      .sort((a, b) => Math.abs(b.correlation) - Math.abs(a.correlation))
      .slice(0, STRONGEST_PAIRS);
    if (pairs.length === 0) return;
    reveal("Near ±1, a change of one parameter nearly makes up for a change of the other.");
    fill(body, facts(pairs.map(({ label, correlation }) => [label, correlation.toFixed(3)])));
  });
}

/** @param {number[]} residuals */
function extremeDots(residuals) {
  const length = Math.ceil(residuals.length / MAX_STRETCHES);
  const dots = [];
  for (let start = 0; start < residuals.length; start += length) {
    const stretch = residuals.slice(start, start + length);
    for (const y of new Set([Math.min(...stretch), Math.max(...stretch)])) {
      dots.push({ x: start + stretch.indexOf(y), y });
    }
  }
  return dots;
}

/** @param {Uncertainty | undefined} uncertainty */
function residualFigure(uncertainty) {
  if (!uncertainty?.residuals.length) return undefined;
  const { residuals, trialId } = uncertainty;
  const thinned = residuals.length > MAX_STRETCHES ? " Only the extremes are drawn." : "";
  const data = extremeDots(residuals);
  return {
    reading: `A pattern means that the model misses something in the data.${thinned}`,
    description: `The ${formatCount(residuals.length)} residuals of trial ${trialId}.`,
    configuration: () => ({
      type: "scatter",
      data: {
        datasets: [
          { label: "Residuals", data, radius: 2, borderWidth: 0, backgroundColor: color("accent") },
        ],
      },
      options: { scales: { x: axis("Place in the list", { bounds: "data" }), y: axis("") } },
    }),
  };
}

/** @returns {import("./session_view.js").Part} */
export function calibrationView() {
  const tables = [errorPanel(), correlationPanel()];
  const plot = chartPanel("Residuals of the best fit", ({ uncertainty }) =>
    residualFigure(uncertainty),
  );
  const grid = html("div", { class: "grid" }, ...tables.map((part) => part.element));
  const element = section("Calibration", grid, plot.element);
  return {
    element,
    update(snapshot) {
      element.hidden = !snapshot.overview.session.bestTrial?.residualCount;
      for (const part of [...tables, plot]) part.update(snapshot);
    },
    dispose: plot.dispose,
  };
}
