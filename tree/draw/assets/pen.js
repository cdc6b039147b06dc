// Lines, labels, hatching and axes on a canvas.

import { numberText } from "./display.js";

/**
 * @typedef {{x: number, y: number}} Place
 * @typedef {{name: string, range: number[], labels?: string[]}} Scale - with labels, of actions
 * @typedef {CanvasRenderingContext2D} Pen
 */

/**
 * @param {Pen} pen
 * @param {Place[]} places
 */
export function strokeLine(pen, places, color = "#444", width = 1) {
  pen.beginPath();
  for (const { x, y } of places) pen.lineTo(x, y);
  pen.strokeStyle = color;
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * Draws a ring that shows on any colour.
 * @param {Pen} pen
 * @param {Place} center
 * @param {number} radius
 */
export function strokeRing(pen, center, radius) {
  const turns = Array.from({ length: 34 }, (_, i) => (i * Math.PI) / 16);
  const ring = turns.map((turn) => ({ x: center.x + radius * Math.cos(turn), y: center.y + radius * Math.sin(turn) }));
  strokeLine(pen, ring, "#fff", 5);
  strokeLine(pen, ring, "#000", 2);
}

/**
 * @param {Pen} pen
 * @param {Place[]} outline
 * @param {boolean} hatched
 */
export function drawGround(pen, outline, hatched) {
  strokeLine(pen, [...outline, outline[0]], "#bbb");
  if (!hatched) return;
  pen.save();
  pen.clip();
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  for (let x = -height; x < width; x += 9) strokeLine(pen, [{ x, y: height }, { x: x + height, y: 0 }], "#bbb");
  pen.restore();
}

/**
 * Returns round values in a range, with their text.
 * @param {Scale} scale
 * @param {number} room - for about so many
 */
export function ticksOf({ range: [lower, upper], labels }, room) {
  if (labels) return labels.map((text, value) => ({ value, text }));
  const rough = (upper - lower) / Math.max(room, 2);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((m) => m * power >= rough) ?? 10);
  const first = Math.ceil(lower / step - 1e-6);
  const count = Math.floor(upper / step + 1e-6) - first + 1;
  return Array.from({ length: count }, (_, i) => ({ value: (first + i) * step, text: numberText((first + i) * step, 12) }));
}

/**
 * Draws an axis with its ticks and name on the side that faces away from a place.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {Place} from
 * @param {Place} to
 * @param {Place} inside
 */
export function drawAxis(pen, scale, from, to, inside) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  if (length < 30) return; // seen end on
  const side = dy * (from.x - inside.x) - dx * (from.y - inside.y) > 0 ? 1 : -1;
  const out = { x: (side * dy) / length, y: (-side * dx) / length };
  /** @type {(t: number, distance: number) => Place} */
  const at = (t, distance) => ({ x: from.x + t * dx + distance * out.x, y: from.y + t * dy + distance * out.y });
  strokeLine(pen, [from, to]);
  pen.font = "12px system-ui, sans-serif";
  pen.fillStyle = "#222";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  let reach = 0;
  for (const { value, text } of ticksOf(scale, length / (Math.abs(out.y) > 0.9 ? 65 : 45))) {
    const t = (value - scale.range[0]) / (scale.range[1] - scale.range[0]);
    const extent = Math.abs(out.x) * pen.measureText(text).width + Math.abs(out.y) * 12;
    const { x, y } = at(t, 8 + extent / 2);
    strokeLine(pen, [at(t, 0), at(t, 4)]);
    pen.fillText(text, x, y);
    reach = Math.max(reach, extent);
  }
  const { x, y } = at(0.5, 22 + reach);
  pen.save();
  pen.translate(x, y);
  pen.rotate(Math.abs(dx) < 1 ? -Math.PI / 2 : Math.atan(dy / dx));
  pen.font = "14px system-ui, sans-serif";
  pen.fillText(scale.name, 0, 0, Math.max(length, 120));
  pen.restore();
}
