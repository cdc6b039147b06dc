// Lines, rings and hatching on a canvas.

/**
 * @typedef {{x: number, y: number}} Place
 * @typedef {{ink: string, paper: string, faint: string}} Theme
 * @typedef {CanvasRenderingContext2D} Pen
 */

/**
 * Returns the colours that the style sheet gives a canvas.
 * @param {HTMLCanvasElement} canvas
 * @returns {Theme}
 */
export function themeOf(canvas) {
  const { color, backgroundColor, borderTopColor } = getComputedStyle(canvas);
  return { ink: color, paper: backgroundColor, faint: borderTopColor };
}

/**
 * @param {Pen} pen
 * @param {Place[]} places
 * @param {string} color
 */
export function strokeLine(pen, places, color, width = 1) {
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
 * @param {Theme} theme
 * @param {boolean} hatched
 */
export function drawGround(pen, outline, theme, hatched) {
  strokeLine(pen, [...outline, outline[0]], theme.faint, 0.5);
  if (!hatched) return;
  pen.save();
  pen.clip();
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  for (let x = -height; x < width; x += 9) strokeLine(pen, [{ x, y: height }, { x: x + height, y: 0 }], theme.faint, 0.75);
  pen.restore();
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {Place} center
 * @param {Theme} theme
 */
export function drawNotice(pen, text, { x, y }, theme) {
  pen.font = "14px system-ui, sans-serif";
  const width = pen.measureText(text).width + 16;
  pen.fillStyle = theme.paper;
  pen.fillRect(x - width / 2, y - 14, width, 28);
  pen.fillStyle = theme.ink;
  pen.fillText(text, x, y);
}
