// What the colours show, the axes with their ranges, and sliders for the other inputs.

import { data } from "./data.js";
import { byId, element } from "./dom.js";
import { endText, hullOf, readRange, readValue, valueNear } from "./inputs.js";
import { measures } from "./measures.js";
import { roundStep } from "./rounding.js";
import { withAxis, withValue } from "./state.js";
import { fillField, floatOf, numberField, refusalOf } from "./typing.js";

/** @import { Address } from "./address.js" */
/** @import { State } from "./state.js" */

/** @typedef {{parts: HTMLElement[], show: (state: State) => void}} Row */

// A slider has at most so many steps.
const sliderSteps = 500;

/**
 * Applies some fields together whenever one changes, or says why it cannot.
 * @param {HTMLInputElement[]} fields
 * @param {string} subject
 * @param {() => void} apply - may refuse
 */
function applyTogether(fields, subject, apply) {
  const warning = element("p", { className: "warning", role: "alert" });
  for (const field of fields) {
    field.onchange = () => {
      const refusal = refusalOf(apply);
      warning.textContent = refusal && `Not applied: ${subject} ${refusal}.`;
      for (const each of fields) each.ariaInvalid = `${refusal !== ""}`;
    };
  }
  return warning;
}

/**
 * @param {Address} address
 * @returns {Row}
 */
function measureRow(address) {
  const menu = element("select", { id: "measure", autocomplete: "off" }, ...measures.map(({ name }) => element("option", {}, name)));
  menu.onchange = () => address.go({ ...address.state, measure: menu.selectedIndex });
  return {
    parts: measures.length > 1 ? [element("label", { htmlFor: menu.id }, "Colour"), element("div", { className: "control" }, menu)] : [],
    show: ({ measure }) => (menu.selectedIndex = measure),
  };
}

/**
 * @param {Address} address
 * @param {number} axis
 * @returns {Row}
 */
function axisRow(address, axis) {
  const title = axis === 0 ? "Across" : "Up";
  const menu = element("select", { id: `axis-${axis}`, autocomplete: "off" }, ...data.inputs.map(({ name }) => element("option", {}, name)));
  menu.onchange = () => address.go(withAxis(address.state, axis, menu.selectedIndex));
  const fields = ["from", "to"].map((word) => numberField({ id: `${word}-${axis}`, ariaLabel: `${title} ${word}` }));
  const warning = applyTogether(fields, "the range", () => {
    const { state } = address;
    const typed = readRange(state.axes[axis], fields.map((field) => field.value));
    address.go({ ...state, ranges: state.ranges.with(axis, typed) }, `range ${axis}`);
  });
  const range = element("span", { className: "ends" }, fields[0], "to", fields[1]);
  return {
    parts: [element("label", { htmlFor: menu.id }, title), element("div", { className: "control" }, menu, range), warning],
    show({ axes, ranges }) {
      menu.selectedIndex = axes[axis];
      fields.forEach((field, end) => fillField(field, endText(axes[axis], ranges[axis][end])));
      warning.textContent = "";
    },
  };
}

/**
 * @param {Address} address
 * @param {number} input
 * @returns {Row}
 */
function sliderRow(address, input) {
  const { name, stops, integer, ends } = data.inputs[input];
  // It grows to hold a value of an unbounded input, and does not shrink under the reader's hand.
  let reach = ends.map(Number);
  const stepSize = () => Math.max(roundStep((reach[1] - reach[0]) / sliderSteps), integer ? 1 : 0);
  /** @param {number} value - in steps from the first, which is at or below the reach */
  const positionOf = (value) => value / stepSize() - Math.floor(reach[0] / stepSize() + 1e-3);
  const slider = element("input", { type: "range", id: `slider-${input}`, autocomplete: "off", disabled: stops.length === 1 });
  slider.oninput = () => {
    const value = (slider.valueAsNumber - positionOf(0)) * stepSize();
    address.go(withValue(address.state, input, stops[slider.valueAsNumber] ?? valueNear(input, value, stepSize() / 2)), slider.id);
  };
  const field = numberField({ id: `value-${input}`, ariaLabel: `Value of ${name}` });
  const warning = applyTogether([field], name, () => address.go(withValue(address.state, input, readValue(input, field.value))));
  const parts = [element("label", { htmlFor: slider.id }, name), element("div", { className: "control" }, slider, field), warning];
  return {
    parts,
    show({ axes, values }) {
      const value = floatOf(values[input]);
      reach = hullOf(...reach, value);
      const last = stops.length > 0 ? stops.length - 1 : Math.ceil(positionOf(reach[1]) - 1e-3);
      slider.max = `${last}`;
      if (stops.length > 0) slider.valueAsNumber = stops.map(floatOf).indexOf(value);
      else slider.valueAsNumber = [0, last][reach.indexOf(value)] ?? Math.round(positionOf(value));
      slider.ariaValueText = values[input];
      fillField(field, values[input]);
      warning.textContent = "";
      for (const part of parts) part.hidden = axes.includes(input);
    },
  };
}

/**
 * Makes the controls, and returns the function that sets them to a state.
 * @param {Address} address
 * @returns {(state: State) => void}
 */
export function makeControls(address) {
  const rows = [measureRow(address), ...data.axes.map((_, axis) => axisRow(address, axis)), ...data.inputs.map((_, input) => sliderRow(address, input))];
  byId("controls").append(...rows.flatMap((row) => row.parts));
  return (state) => rows.forEach((row) => row.show(state));
}
