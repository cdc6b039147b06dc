// What the colours and the surface's height can show: the action or an output, the visits, and the bounds.

import { data, finishOne, hasActions, normalize } from "./data.js";
import { tilesOf, valueAt } from "./shape.js";
import { actionOf } from "./tree.js";

/** @import { Shape, Vertex } from "./shape.js" */
/** @import { Piece } from "./slice.js" */

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(piece: Piece, p: Vertex) => number} heightAt - NaN where the leaf has none
 * @property {(height: number) => number} finish - turns a height into the value; it is monotone
 * @property {number} [output]
 * @property {string[]} [labels] - of the actions
 * @property {number} [digits] - to write its values with
 * @property {string} [missing] - what it means that a leaf has no value
 */

// Curved outputs are drawn as flat within one tile of a grid this fine.
const gridSize = 64;

/** @param {number} height */
const unchanged = (height) => height;

/** @type {(name: string, output: number) => Measure} */
const outputMeasure = (name, output) => ({
  name,
  output,
  heightAt: ({ outputs }, p) => (data.final === "softmax" ? normalize(outputs.map((line) => valueAt(line, p)))[output] : valueAt(outputs[output], p)),
  finish: (height) => finishOne(height, output),
});

/** @type {Measure[]} */
export const measures = hasActions
  ? [{ name: "action", labels: data.actions, heightAt: ({ leaf }) => actionOf(leaf), finish: unchanged }]
  : data.outputs.map(outputMeasure);
if (data.points > 0) {
  measures.push({ name: "% of the points", missing: "no point", digits: 3, heightAt: ({ leaf }) => (100 * (data.visits[leaf] ?? NaN)) / data.points, finish: unchanged });
}
if (data.simplified) {
  measures.push({ name: "proved error", missing: "no bound proved", digits: 17, heightAt: ({ leaf }) => data.bounds[leaf] ?? NaN, finish: unchanged });
}

/**
 * Cuts a shape into parts on which the height, or the finished value, is as good as linear.
 * @param {Measure} measure
 * @param {Shape} shape
 * @param {boolean} finished
 */
export function flatParts({ output }, shape, finished) {
  const curved = data.final === "softmax" || (finished && (data.final === "tanh" || data.final === "sigmoid" || data.lower !== undefined));
  return curved && output !== undefined ? tilesOf(shape, gridSize) : [shape];
}

/**
 * Returns the least and greatest value on some pieces, or infinities if there is none.
 * @param {Measure} measure
 * @param {Piece[]} pieces
 */
export function rangeOf(measure, pieces) {
  let [least, greatest] = [Infinity, -Infinity];
  for (const piece of pieces) {
    for (const p of flatParts(measure, piece.shape, false).flat()) {
      const value = measure.finish(measure.heightAt(piece, p));
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
  }
  return [least, greatest];
}
