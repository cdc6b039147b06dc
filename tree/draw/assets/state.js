// The one state that all of the page shows, and the ways in which it changes.
// Each of those returns the next state; address.js keeps the present one.

import { answerAt } from "./answer.js";
import { data } from "./data.js";
import { fullRange, movedRange, rangeAround, readValue } from "./inputs.js";
import { placeNode } from "./locate.js";
import { sliceOf } from "./slice.js";
import { floatOf, refusalOf } from "./typing.js";

/** @import { Vertex } from "./shape.js" */

/**
 * @typedef {object} State
 * @property {number[]} axes - one or two inputs
 * @property {number[][]} ranges - what each axis shows
 * @property {string[]} values - one per input; those off the axes say where the slice lies
 * @property {number} measure - what the colours show
 * @property {boolean} surface
 * @property {number[]} angles - the surface's azimuth and elevation, in degrees
 * @property {number} node - the selection, or 0 for none
 * @property {string[]} [point] - the explained point, which then decides the node
 */

/** @type {State} */
export const firstState = {
  axes: data.axes,
  ranges: data.axes.map(fullRange),
  values: data.inputs.map((input) => input.value),
  measure: 0,
  surface: false,
  angles: [32, 28],
  node: 0,
};

/** @type {(state: State, node: number) => State} */
export const withNode = (state, node) => ({ ...state, node, point: undefined });

/**
 * Selects a node, and moves the slice and the ranges to it if they miss it.
 * @type {(state: State, node: number) => State}
 */
export const withNodeInView = (state, node) => ({ ...withNode(state, node), ...(node > 0 && placeNode(state, node)) });

/** @type {(state: State, point: string[]) => State} */
export const withPoint = (state, point) => ({ ...state, point, node: answerAt(point).node });

/**
 * Gives each input the point's value, if its slider can show that.
 * @type {(state: State, point: string[]) => State}
 */
export function withSliceThrough(state, point) {
  return { ...state, values: point.map((text, i) => (refusalOf(() => readValue(i, text)) ? state.values[i] : text)) };
}

/**
 * Explains a point, and brings it into view unless that would leave nothing of the domain to see.
 * @type {(state: State, point: string[]) => State}
 */
export function withPointInView(state, point) {
  const { axes } = state;
  const { values } = withSliceThrough(state, point);
  const ranges = axes.map((input, axis) => rangeAround(input, state.ranges[axis], floatOf(point[input])));
  const explained = withPoint(state, point);
  if (answerAt(point).place !== "outside") return { ...explained, values, ranges };
  const zoomedOut = axes.map((input) => rangeAround(input, fullRange(input), floatOf(point[input])));
  const moved = [ranges, zoomedOut].map((choice) => ({ ...explained, values, ranges: choice }));
  return moved.find((next) => isNear(next) && isOnSlice(next) && sliceOf(next).pieces.length > 0) ?? explained;
}

/**
 * Reports whether the domain's ranges fill at least a third of each axis.
 * @param {State} state
 */
const isNear = ({ axes, ranges }) => axes.every((input, axis) => ranges[axis][1] - ranges[axis][0] <= 3 * (data.inputs[input].upper - data.inputs[input].lower));

/** @param {State} state */
const isOnSlice = ({ axes, values, point }) => point?.every((text, i) => axes.includes(i) || floatOf(text) === floatOf(values[i]));

/**
 * Returns where the point lies in the picture, if it does.
 * @param {State} state
 * @returns {Vertex | undefined}
 */
export function markerOf(state) {
  const { axes, ranges, point } = state;
  if (!point || !isOnSlice(state)) return undefined;
  const [u, v = 0.5] = ranges.map(([lower, upper], axis) => (floatOf(point[axes[axis]]) - lower) / (upper - lower));
  return Math.min(u, v) >= 0 && Math.max(u, v) <= 1 ? { u, v } : undefined;
}

/**
 * Moves the slice, and the explained point with it.
 * @type {(state: State, input: number, text: string) => State}
 */
export function withValue(state, input, text) {
  const moved = { ...state, values: state.values.with(input, text) };
  return state.point ? withPoint(moved, state.point.with(input, text)) : moved;
}

/**
 * Puts an input on an axis, and zooms out. If it is on the other axis, the two change places.
 * @type {(state: State, axis: number, input: number) => State}
 */
export function withAxis(state, axis, input) {
  const axes = state.axes.map((other) => (other === input ? state.axes[axis] : other)).with(axis, input);
  return { ...state, axes, ranges: axes.map(fullRange) };
}

/**
 * Zooms by a factor, so that what lay at one place of the picture comes to another.
 * @type {(state: State, factor: number, from: Vertex, to?: Vertex) => State}
 */
export function withZoom(state, factor, from, to = from) {
  const ranges = state.ranges.map(([lower, upper], axis) => {
    const along = axis === 0 ? "u" : "v";
    const width = (upper - lower) / factor;
    if (factor === 1 && from[along] === to[along]) return [lower, upper];
    return movedRange(state.axes[axis], [lower, upper], lower + from[along] * (upper - lower) - to[along] * width, width);
  });
  return { ...state, ranges };
}

/**
 * Goes back to the first slice, with nothing selected. What is on the axes, and the kind of picture, stay.
 * @type {(state: State) => State}
 */
export const afresh = ({ axes, measure, surface }) => ({ ...firstState, axes, ranges: axes.map(fullRange), measure, surface });
