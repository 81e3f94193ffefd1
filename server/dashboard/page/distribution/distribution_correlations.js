// The panel that shows the Gaussian's correlation matrix as a picture, and lists its strongest
// pairs.

import { facts, fill, html } from "../common/dom.js";
import { shortName } from "../common/names.js";
import { panel } from "./distribution_panel.js";

// RGB colors that show on a light and on a dark page. The legend in distribution.css has the same.
const POSITIVE = [232, 126, 30];
const NEGATIVE = [74, 118, 240];
const MAX_LABELS = 12;
const STRONGEST_PAIRS = 6;

/**
 * Paints the matrix with one pixel for each entry.
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} correlations
 * @param {number} size
 */
function paint(canvas, correlations, size) {
  const image = new ImageData(size, size);
  correlations.forEach((correlation, i) => {
    image.data.set(correlation > 0 ? POSITIVE : NEGATIVE, 4 * i);
    image.data[4 * i + 3] = 255 * Math.abs(correlation);
  });
  canvas.width = canvas.height = size;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}

export function correlationPanel() {
  const canvas = html("canvas", { role: "img", "aria-label": "Correlation matrix" });
  const labels = html("div", { class: "labels", "aria-hidden": "true" });
  const scale = html("div", { class: "scale hint" }, "−1", html("span"), "+1");
  const strongest = html("div", { class: "strongest" });
  /** @type {string[]} */
  let names = [];
  /** @type {number[]} */
  let correlations = [];

  /**
   * @param {number} index In the matrix.
   * @returns {[string, string]}
   */
  const entry = (index) => [
    `${names[Math.floor(index / names.length)]}, ${names[index % names.length]}`,
    correlations[index].toFixed(2),
  ];

  canvas.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    const cell = canvas.clientWidth / names.length;
    const [column, row] = [offsetX, offsetY].map((offset) =>
      Math.max(0, Math.min(Math.floor(offset / cell), names.length - 1)),
    );
    canvas.title = entry(row * names.length + column).join(": ");
  });

  const matrix = html("div", { class: "matrix" }, labels, canvas, scale);
  const body = html("div", { class: "correlations" }, matrix, strongest);
  return panel("Correlations now", [body], ({ distribution: { gaussian } }, reveal) => {
    names = gaussian?.variables ?? [];
    correlations = gaussian?.correlations.map(Number) ?? [];
    const size = names.length;
    const pairs = [...correlations.keys()]
      .filter((i) => i % size > i / size && Math.abs(correlations[i]) > 1e-9)
      .sort((a, b) => Math.abs(correlations[b]) - Math.abs(correlations[a]));
    if (pairs.length === 0) return;
    reveal("In the samples an orange pair rises together, and a blue pair moves in opposite ways.");
    paint(canvas, correlations, size);
    const labelled = size <= MAX_LABELS ? names : [names[0], names[size - 1]];
    labels.classList.toggle("ends", labelled !== names);
    fill(labels, ...labelled.map((name) => html("span", {}, shortName(name, 16))));
    fill(
      strongest,
      html("p", { class: "hint" }, "Strongest pairs"),
      facts(pairs.slice(0, STRONGEST_PAIRS).map(entry)),
    );
  });
}
