// The state as the part of the address after #. It names only what differs from the first state,
// or where there is a point, from the slice through that.

import { data } from "./data.js";
import { endText, fullRange, readRange, readValue } from "./inputs.js";
import { measures } from "./measures.js";
import { firstState, withAxis, withPoint, withSliceThrough } from "./state.js";
import { contains } from "./tree.js";
import { readNumber, Refusal, refusalOf } from "./typing.js";

/** @import { State } from "./state.js" */

const axisKeys = ["across", "up"];

/**
 * @param {State} state
 * @returns {Map<string, string>}
 */
function entriesOf({ axes, ranges, values, measure, surface, angles, node, point }) {
  const entries = new Map(axes.map((input, axis) => [axisKeys[axis], data.inputs[input].name]));
  axes.forEach((input, axis) => {
    if (`${ranges[axis]}` !== `${fullRange(input)}`) entries.set(`${axisKeys[axis]}.range`, ranges[axis].map((end) => endText(input, end)).join(":"));
  });
  values.forEach((text, i) => entries.set(`at.${data.inputs[i].name}`, text));
  entries.set("of", measures[measure].name).set("view", surface ? "surface" : "map").set("angles", angles.join(":"));
  return point ? entries.set("point", point.join(":")) : entries.set("node", `${node}`);
}

/** @param {State} state */
export function linkOf(state) {
  const implied = entriesOf(state.point ? withSliceThrough(firstState, state.point) : firstState);
  const entries = [...entriesOf(state)].filter(([key, text]) => implied.get(key) !== text);
  return `${new URLSearchParams(entries)}`.replaceAll("%3A", ":").replaceAll("%2F", "/");
}

/**
 * @param {{name: string}[]} list
 * @param {string} name
 */
function indexByName(list, name) {
  const index = list.findIndex((item) => item.name === name);
  if (index < 0) throw new Refusal("names nothing here");
  return index;
}

/**
 * @param {string} text
 * @param {number} count
 */
function partsOf(text, count) {
  const parts = text.split(":");
  if (parts.length !== count) throw new Refusal(`needs ${count} numbers`);
  return parts;
}

/** @type {(state: State, key: string, text: string) => State} */
function withEntry(state, key, text) {
  const axis = axisKeys.slice(0, state.axes.length).indexOf(key.replace(/\.range$/, ""));
  if (axis >= 0 && key === axisKeys[axis]) return withAxis(state, axis, indexByName(data.inputs, text));
  if (axis >= 0) return { ...state, ranges: state.ranges.with(axis, readRange(state.axes[axis], partsOf(text, 2))) };
  if (key.startsWith("at.")) {
    const input = indexByName(data.inputs, key.slice("at.".length));
    return { ...state, values: state.values.with(input, readValue(input, text)) };
  }
  if (key === "of") return { ...state, measure: indexByName(measures, text) };
  if (key === "view" && (text === "map" || text === "surface")) return { ...state, surface: text === "surface" };
  if (key === "angles" && /^\d{1,3}:[1-8]?\d$/.test(text)) return { ...state, angles: text.split(":").map(Number) };
  if (key === "node" && /^\d+$/.test(text) && contains(0, Number(text))) return { ...state, node: Number(text), point: undefined };
  if (key === "point") {
    const point = partsOf(text, data.inputs.length).map(readNumber);
    return withPoint(withSliceThrough(state, point), point);
  }
  throw new Refusal("does not fit this tree");
}

/**
 * Returns the state of a link, and what is wrong with each part of it that was left out.
 * @param {string} link
 */
export function readLink(link) {
  let state = firstState;
  const first = [...axisKeys, "point"]; // these set ranges and values, which other entries may change
  const entries = [...new URLSearchParams(link)].sort(([a], [b]) => Number(first.includes(b)) - Number(first.includes(a)));
  const faults = entries.flatMap(([key, text]) => {
    const refusal = refusalOf(() => (state = withEntry(state, key, text)));
    return refusal ? [`${key}=${text} ${refusal}`] : [];
  });
  return { state, faults };
}
