// Elements. Text goes in as text, never as markup.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new Error(`the page has no element ${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties).append(...children);
  return made;
}

/**
 * Returns a patch of some colours, side by side. It is a canvas, as the map is, so that
 * forced colours, a browser's own darkening and printing treat the two alike.
 * @param {string[]} colors
 */
export function swatch(...colors) {
  const made = Object.assign(element("canvas", { className: colors.length > 1 ? "swatch bar" : "swatch" }), { width: colors.length, height: 1 });
  const pen = /** @type {CanvasRenderingContext2D} */ (made.getContext("2d", { willReadFrequently: true })); // too small for the GPU
  colors.forEach((color, x) => Object.assign(pen, { fillStyle: color }).fillRect(x, 0, 1, 1));
  return made;
}

/**
 * Returns a rule or a formula that wraps between its terms, and not within one.
 * @param {string} text
 */
export function terms(text, className = "") {
  const parts = text.split(/ (?=[+−<>≤≥] )|(?<==) /).flatMap((term) => [" ", element("span", { className: "term" }, term)]);
  return element("span", { className }, ...parts.slice(1));
}
