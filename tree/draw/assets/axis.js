// Axes at any angle, with ticks that never collide.

import { data } from "./data.js";
import { numberText } from "./display.js";
import { strokeLine } from "./pen.js";
import { clamp, roundStep } from "./rounding.js";

/** @import { Pen, Place } from "./pen.js" */

/**
 * @typedef {object} Scale
 * @property {string} name
 * @property {number[]} range
 * @property {boolean} [whole] - it takes only whole numbers
 * @property {string[]} [labels] - of the actions
 *
 * @typedef {{value: number, text: string, width: number}} Tick
 */

const tickFont = "12px system-ui, sans-serif";
const titleFont = "13px system-ui, sans-serif";
const lineHeight = 12;
const swatchSize = 11;

// An action with a longer name is shown by its colour alone, which the legend names.
const longestLabel = 70;

/** How much room an axis takes beside its widest label. */
export const axisRoom = 30;

/**
 * Returns round values with their text, as many as there is room for, but at least two.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {number} dx - from one end of the axis to the other
 * @param {number} dy
 * @returns {Tick[]}
 */
export function ticksOf(pen, { range: [lower, upper], whole, labels }, dx, dy) {
  pen.font = tickFont;
  /** @type {(value: number, text: string) => Tick} */
  const tick = (value, text) => ({ value, text, width: text ? pen.measureText(text).width : swatchSize });
  if (labels) {
    const fit = labels.length * lineHeight <= Math.hypot(dx, dy) && labels.every((text) => tick(0, text).width <= longestLabel);
    return labels.map((text, value) => tick(value, fit ? text : ""));
  }
  /** @type {Tick[]} */
  let ticks = [];
  const comfortable = Math.min(Math.max(Math.hypot(dx, dy) / 8, 26), 56);
  for (let step = roundStep(((upper - lower) * comfortable) / Math.hypot(dx, dy) / 3); step < 2 * (upper - lower); step = roundStep(1.5 * step)) {
    if (whole && step < 1 && upper - lower >= 2) continue;
    const [first, last] = [Math.ceil(lower / step - 1e-4), Math.floor(upper / step + 1e-4)];
    if (last - first < 1) break;
    ticks = Array.from({ length: last - first + 1 }, (_, i) => tick((first + i) * step, numberText((first + i) * step, 14)));
    const [across, down] = [dx, dy].map((length) => Math.abs((length * step) / (upper - lower)));
    const apart = across >= widestOf(ticks) + 8 || down >= lineHeight + 2;
    if (apart && Math.hypot(across, down) >= comfortable) return ticks;
  }
  return ticks.filter((_, i) => i === 0 || i === ticks.length - 1);
}

/** @param {Tick[]} ticks */
export const widestOf = (ticks) => Math.max(0, ...ticks.map((tick) => tick.width));

/**
 * Returns a text that fits a width, with its middle left out if need be.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} width
 */
function shortened(pen, text, width) {
  const letters = [...text];
  for (let kept = Math.min(letters.length >> 1, 100); kept > 1 && pen.measureText(text).width > width; kept--) {
    text = `${letters.slice(0, kept).join("")}…${letters.slice(1 - kept).join("")}`;
  }
  return text;
}

/**
 * Draws an axis with its ticks and name on the side that faces away from a place.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Place[]} ends
 * @param {Place} inside
 * @param {string} ink
 * @param {DOMRect[]} taken - by the labels of other axes; a label that would touch one is left out
 */
export function drawAxis(pen, scale, [from, to], inside, ink, taken = []) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  if (length < 30) return; // seen end on
  const side = dy * (from.x - inside.x) - dx * (from.y - inside.y) > 0 ? 1 : -1;
  const out = { x: (side * dy) / length, y: (-side * dx) / length };
  /** @type {(t: number, distance: number) => Place} */
  const at = (t, distance) => ({ x: from.x + t * dx + distance * out.x, y: from.y + t * dy + distance * out.y });
  strokeLine(pen, [from, to], ink);
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  let reach = 0;
  for (const { value, text, width } of ticksOf(pen, scale, dx, dy)) {
    const t = (value - scale.range[0]) / (scale.range[1] - scale.range[0]);
    const extent = Math.abs(out.x) * width + Math.abs(out.y) * lineHeight;
    const { x, y } = at(t, 7 + extent / 2);
    strokeLine(pen, [at(t, 0), at(t, 4)], ink);
    const box = new DOMRect(x - width / 2 - 2, y - lineHeight / 2, width + 4, lineHeight);
    if (text && taken.some((other) => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom)) continue;
    taken.push(box);
    pen.fillStyle = text ? ink : data.actionColors[value];
    if (text) pen.fillText(text, x, y);
    else pen.fillRect(x - swatchSize / 2, y - swatchSize / 2, swatchSize, swatchSize);
    reach = Math.max(reach, extent);
  }
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const middle = at(0.5, 19 + reach);
  const [x, y] = [clamp(middle.x, 9, width - 9), clamp(middle.y, 9, height - 9)];
  const room = 2 * length * Math.min(Math.max(0.5, 40 / length), (Math.min(x, width - x) - 6) / Math.abs(dx), (Math.min(y, height - y) - 6) / Math.abs(dy));
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.abs(dx) < 1 ? -Math.PI / 2 : Math.atan(dy / dx));
  pen.font = titleFont;
  pen.fillStyle = ink;
  pen.fillText(shortened(pen, scale.name, room), 0, 0);
  pen.restore();
}
