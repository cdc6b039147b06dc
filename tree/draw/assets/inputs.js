// The values that an input can take, and the ranges that an axis can show.

import { data } from "./data.js";
import { clamp, roundedTo } from "./rounding.js";
import { floatOf, fractionOf, readNumber, Refusal } from "./typing.js";

// As in package slice: floats fill no larger or narrower range with pixels.
const farthest = 1e150;
const narrowest = 1e-12;

/** @param {number} input */
export const fullRange = (input) => [data.inputs[input].lower, data.inputs[input].upper];

/** @param {number[]} values */
export const hullOf = (...values) => [Math.min(...values), Math.max(...values)];

/** @param {number[]} range */
export function isDrawable([lower, upper]) {
  const size = Math.max(-lower, upper);
  return size <= farthest && upper - lower >= Math.max(narrowest * size, 1 / farthest);
}

/**
 * Writes an end of a range. A float32 bound of the input is written short.
 * @param {number} input
 * @param {number} value
 */
export const endText = (input, value) => data.inputs[input].ends[fullRange(input).indexOf(value)] ?? `${value}`;

/**
 * Reads the ends of a range, or refuses them. A bound that is written short keeps its exact value.
 * @param {number} input
 * @param {string[]} typed
 */
export function readRange(input, typed) {
  const range = typed.map(readNumber).map((text) => fullRange(input)[data.inputs[input].ends.indexOf(text)] ?? floatOf(text));
  if (!(range[0] < range[1])) throw new Refusal("must go from a smaller number to a larger one");
  if (!isDrawable(range)) throw new Refusal("is too narrow or too wide to draw");
  return range;
}

/**
 * Reads where a slice is to lie, and refuses a value that the input's slider could not show.
 * @param {number} input
 * @param {string} typed
 */
export function readValue(input, typed) {
  const { stops, integer, cropped, lower, upper, ends } = data.inputs[input];
  const text = readNumber(typed);
  const [value, [numerator, denominator]] = [floatOf(text), fractionOf(text)];
  if (integer && numerator % denominator !== 0n) throw new Refusal("must be a whole number");
  if (cropped && Math.abs(value) > farthest) throw new Refusal("is too large to draw");
  if (!cropped && (value < lower || value > upper)) throw new Refusal(`must lie between ${ends.join(" and ")}`);
  if (stops.length > 0 && !stops.some((stop) => floatOf(stop) === value)) throw new Refusal(`must be one of ${stops.join(", ")}`);
  return text;
}

/**
 * Returns the text of a value that the input can take, near the given one.
 * @param {number} input
 * @param {number} value
 * @param {number} precision - how far it may be rounded
 */
export function valueNear(input, value, precision) {
  const { stops, integer, cropped, ends } = data.inputs[input];
  const [lower, upper] = ends.map(Number);
  /** @param {string} stop */
  const miss = (stop) => Math.abs(floatOf(stop) - value);
  if (stops.length > 0) return stops.reduce((a, b) => (miss(b) < miss(a) ? b : a));
  const rounded = integer ? Math.round(value) : roundedTo(value, precision);
  if (cropped) return `${rounded}`;
  return `${integer ? clamp(rounded, Math.ceil(lower), Math.floor(upper)) : clamp(rounded, lower, upper)}`;
}

/**
 * Returns a range with short ends, moved or cut to lie within the input's own and the one that was shown.
 * @param {number} input
 * @param {number[]} shown
 * @param {number} lower
 * @param {number} width
 */
export function movedRange(input, shown, lower, width) {
  const [least, greatest] = hullOf(...fullRange(input), ...shown);
  const precision = width / 500;
  if (width > greatest - least - precision) return [least, greatest];
  const start = clamp(lower, least, greatest - width);
  const range = [start, start + width].map((end) => [least, greatest].find((limit) => Math.abs(end - limit) < precision) ?? roundedTo(end, precision));
  return isDrawable(range) ? range : shown;
}

/**
 * Returns a range that holds a value: the one that is shown, moved or widened if need be.
 * @param {number} input
 * @param {number[]} shown
 * @param {number} value
 */
export function rangeAround(input, shown, value) {
  if (shown[0] <= value && value <= shown[1]) return shown;
  const [width, [lower, upper]] = [shown[1] - shown[0], fullRange(input)];
  if (lower <= value && value <= upper) return movedRange(input, shown, value - width / 2, width);
  const pad = (Math.max(upper, value) - Math.min(lower, value)) / 20;
  const wider = hullOf(lower, upper, roundedTo(value < lower ? value - pad : value + pad, pad));
  return isDrawable(wider) ? wider : shown;
}
