// The axes, and sliders for the other inputs.

import { data } from "./data.js";
import { byId, element } from "./dom.js";

/** @import { Cutting } from "./slice.js" */

const sliderSteps = 1000;

/**
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => boolean} accept - takes the value, or refuses it
 */
function numberField(label, value, accept) {
  const field = element("input", { type: "text", ariaLabel: label, value: `${value}` });
  field.onchange = () => {
    const typed = Number(field.value.trim() || NaN);
    field.ariaInvalid = `${!(Number.isFinite(typed) && accept(typed))}`;
  };
  return field;
}

/**
 * @param {Cutting} cutting
 * @param {number} axis
 * @param {() => void} changed
 */
function axisRow(cutting, axis, changed) {
  const { axes, ranges } = cutting;
  const [title, range] = [axis === 0 ? "Across" : "Up", ranges[axes[axis]]];
  const options = data.inputs.map(({ name }, i) => element("option", { selected: i === axes[axis] }, name));
  const menu = element("select", { id: `axis-${axis}` }, ...options);
  menu.onchange = () => {
    if (axes[1 - axis] === menu.selectedIndex) axes[1 - axis] = axes[axis];
    axes[axis] = menu.selectedIndex;
    showControls(cutting, changed);
    byId(menu.id).focus();
    changed();
  };
  const [from, to] = ["from", "to"].map((word, end) =>
    numberField(`${title} ${word}`, range[end], (value) => {
      const [lower, upper] = range.with(end, value);
      if (!(lower < upper && upper - lower < Infinity)) return false;
      range[end] = value;
      changed();
      return true;
    }),
  );
  return element("div", {}, element("label", { htmlFor: menu.id }, title), menu, from, "to", to);
}

/**
 * @param {Cutting} cutting
 * @param {number} input
 * @param {() => void} changed
 */
function sliderRow({ ranges, values }, input, changed) {
  const { name, stops, integer } = data.inputs[input];
  const [lower, upper] = ranges[input];
  const steps = stops.length > 0 ? stops.length - 1 : sliderSteps;
  /** @param {number} step */
  const valueOf = (step) => {
    const value = stops[step] ?? Number((lower + ((upper - lower) * step) / steps).toPrecision(12));
    return integer ? Math.round(value) : value;
  };
  const slider = element("input", { type: "range", id: `slider-${input}`, max: `${steps}`, disabled: steps === 0 });
  const follow = () => {
    const value = values[input];
    slider.valueAsNumber = stops.length > 0 ? stops.findLastIndex((stop) => stop <= value) : (steps * (value - lower)) / (upper - lower);
    slider.ariaValueText = `${value}`;
  };
  const field = numberField(`Value of ${name}`, values[input], (value) => {
    values[input] = value;
    follow();
    changed();
    return true;
  });
  slider.oninput = () => {
    values[input] = valueOf(slider.valueAsNumber);
    field.value = slider.ariaValueText = `${values[input]}`;
    field.ariaInvalid = "false";
    changed();
  };
  follow();
  return element("div", {}, element("label", { htmlFor: slider.id }, name), slider, field);
}

/**
 * @param {Cutting} cutting - which the controls change in place
 * @param {() => void} changed
 */
export function showControls(cutting, changed) {
  byId("controls").replaceChildren(
    ...cutting.axes.map((_, axis) => axisRow(cutting, axis, changed)),
    ...data.inputs.flatMap((_, i) => (cutting.axes.includes(i) ? [] : [sliderRow(cutting, i, changed)])),
  );
}
