// The explorer's form: the polynomial, the model, the parameters and the start of the flows.

import { fill, html } from "../common/dom.js";
import { errorNotice } from "../common/error_notice.js";
import { formatNumber } from "../common/format.js";
import { parseReal, TypingError } from "../common/typed_numbers.js";
import { isTransient } from "../server/api.js";
import { parameterNames } from "./explorer_marks.js";
import { interactionOf, interactionReach, withInteraction } from "./explorer_polynomial.js";
import { MODELS, PRESETS, startCoordinate } from "./explorer_settings.js";

/** @import { ApiError } from "../server/api.js" */
/** @import { Polynomial } from "../server/distribution_messages.js" */
/** @import { Settings } from "./explorer_settings.js" */
/** @import { Picture } from "./explorer_source.js" */

const LONGEST_POLYNOMIAL = 1000;
const SLIDER_STEPS = 100;

/**
 * @param {Node | string} name
 * @param {HTMLElement} control
 */
const field = (name, control) => html("label", { class: "field" }, name, control);

/** @param {string[][]} entries Each a value and its text. */
const options = (entries) => entries.map(([value, text]) => html("option", { value }, text));

/** @param {string[]} variables */
const modelOptions = (variables) =>
  options(
    Object.entries(MODELS).map(([key, statistics]) => {
      const products = statistics.map((product) => product.map((i) => variables[i]).join(" "));
      const name = { independence: "Independence", saturated: "Saturated" }[key] ?? "Interaction";
      return [key, `${name}: ${products.join(", ")}`];
    }),
  );

/** @param {(text: string) => void} rewrite Takes the polynomial with its new interaction. */
function interactionSlider(rewrite) {
  const slider = html("input", { type: "range", id: "interaction", disabled: true });
  const shown = html("span", { class: "strength" });
  /** @type {Polynomial | undefined} */
  let polynomial;
  slider.addEventListener("input", () => {
    if (!polynomial) return;
    fill(shown, formatNumber(slider.valueAsNumber));
    rewrite(withInteraction(polynomial, slider.valueAsNumber));
  });
  const label = html("label", { for: slider.id }, "Interaction strength");
  return {
    element: html("div", { class: "slider" }, label, shown, slider),
    /** @param {Polynomial} expanded The expansion of the text that is now in the field. */
    follow(expanded) {
      // The slider's range must not change while it is being dragged.
      if (polynomial) return;
      polynomial = expanded;
      const reach = interactionReach(expanded);
      const step = Number((reach / SLIDER_STEPS).toPrecision(1));
      const value = interactionOf(expanded);
      Object.assign(slider, { min: -reach, max: reach, step, value, disabled: false });
      fill(shown, formatNumber(value));
    },
    forget: () => void (polynomial = undefined),
    disable: () => void (slider.disabled = !polynomial),
  };
}

/**
 * @param {() => Settings} current
 * @param {(changes: Partial<Settings>) => void} change
 */
export function controlsView(current, change) {
  const text = html("input", {
    class: "polynomial",
    maxlength: LONGEST_POLYNOMIAL,
    spellcheck: "false",
    autocapitalize: "off",
    autocomplete: "off",
    "aria-describedby": "explorer-error",
  });
  const error = html("p", { id: "explorer-error", class: "notice bad", role: "alert" });
  const slider = interactionSlider((polynomial) => change({ polynomial }));
  /** @param {Partial<Settings>} changes They hold a polynomial that the slider did not make. */
  function replace(changes) {
    slider.forget();
    change(changes);
  }
  text.addEventListener("input", () => replace({ polynomial: text.value }));

  const selects = {
    model: html("select", {}, ...modelOptions(["x1", "x2"])),
    parameters: html(
      "select",
      {},
      ...options([
        ["expectation", "Expectation, η"],
        ["natural", "Natural, θ"],
      ]),
    ),
    direction: html(
      "select",
      {},
      ...options([
        ["minimize", "Minimize"],
        ["maximize", "Maximize"],
      ]),
    ),
  };
  for (const [key, select] of Object.entries(selects)) {
    select.addEventListener("change", () => change({ [key]: select.value }));
  }

  const startError = errorNotice();
  /**
   * @param {number} position
   * @param {number} number
   */
  function moveStart(position, number) {
    const { start, parameters } = current();
    if (position === 2) change({ coupling: startCoordinate(number, "natural") });
    else change({ start: start.with(position, startCoordinate(number, parameters)) });
  }
  const starts = [0, 1, 2].map((position) => {
    const input = html("input", { autocomplete: "off", spellcheck: "false" });
    const name = new Text("Start");
    input.addEventListener("change", () => {
      try {
        moveStart(position, parseReal(input.value));
      } catch (problem) {
        if (!(problem instanceof TypingError)) throw problem;
        input.ariaInvalid = "true";
        startError.show(problem, `${name.data}:`);
      }
    });
    return { input, name, element: field(name, input) };
  });

  const presets = PRESETS.map(({ name, settings }) =>
    html("button", { type: "button", onclick: () => replace(settings) }, name),
  );

  return {
    examples: html("div", { class: "row presets" }, "Examples", ...presets),
    polynomial: html(
      "div",
      { class: "card settings" },
      field("Polynomial in two spins", text),
      error,
      slider.element,
    ),
    family: html(
      "div",
      { class: "card settings" },
      html(
        "div",
        { class: "fields" },
        field("Model", selects.model),
        field("Parameters", selects.parameters),
        field("Direction", selects.direction),
      ),
      html("div", { class: "fields starts" }, ...starts.map(({ element }) => element)),
      startError.element,
    ),
    /** @param {Settings} settings */
    showSettings(settings) {
      if (text.value !== settings.polynomial) text.value = settings.polynomial;
      startError.clear();
      selects.model.value = settings.model;
      selects.parameters.value = settings.parameters;
      selects.direction.value = settings.direction;
      [...settings.start, settings.coupling].forEach((value, i) => {
        Object.assign(starts[i].input, { value, ariaInvalid: null });
        starts[i].element.hidden = i >= MODELS[settings.model].length;
      });
    },
    /** @param {Picture} picture The picture for the current settings. */
    showPicture(picture) {
      fill(error);
      text.ariaInvalid = null;
      slider.follow(picture.polynomial);
      fill(selects.model, ...modelOptions(picture.polynomial.variables.map(({ name }) => name)));
      const names = [
        ...parameterNames(picture).slice(0, 2),
        ...parameterNames(picture, "natural").slice(2),
      ];
      names.forEach((name, i) => (starts[i].name.data = `Start ${name}`));
    },
    /** @param {ApiError} problem */
    showError(problem) {
      fill(error, problem.message + (isTransient(problem) ? ". Trying again…" : ""));
      text.ariaInvalid = problem.violation?.field === "polynomial" ? "true" : null;
      slider.disable();
    },
  };
}
