// The tree's regions on a plane through the inputs.

import { data, finishOne, hasActions, normalize } from "./data.js";
import { insideShapes, linearPieces } from "./domain.js";
import { combine, cut, lineOf, tilesOf, valueAt } from "./shape.js";
import { actionOf, childrenOf, contains, formOf, isLeaf } from "./tree.js";

/** @import { Line, Shape, Vertex } from "./shape.js" */

/**
 * @typedef {{leaf: number, shape: Shape, outputs: Line[]}} Piece - a convex part of a region
 * @typedef {{inside: Shape[], pieces: Piece[]}} Slice
 * @typedef {{axes: number[], ranges: number[][], values: number[]}} Cutting - a range and a value per input
 */

// Curved outputs are drawn as flat within one tile of a grid this fine.
const gridSize = 64;

/**
 * @param {Cutting} cutting
 * @returns {Slice}
 */
export function sliceOf({ axes, ranges, values }) {
  const inputs = ranges.map(([lower, upper], i) => {
    if (i === axes[0]) return lineOf(upper - lower, 0, lower);
    return i === axes[1] ? lineOf(0, upper - lower, lower) : lineOf(0, 0, values[i]);
  });
  /** @type {Piece[]} */
  const pieces = [];
  const inside = insideShapes(inputs);
  const pending = inside.map((shape) => ({ node: 0, shape }));
  for (let next; (next = pending.pop()); ) {
    const { node, shape } = next;
    if (shape.length === 0) continue;
    if (!isLeaf(node)) {
      const { above, below } = cut(shape, combine(formOf(node), inputs));
      const [then, otherwise] = childrenOf(node);
      pending.push({ node: then, shape: above }, { node: otherwise, shape: below });
    } else if (hasActions) {
      pieces.push({ leaf: node, shape, outputs: [lineOf(0, 0, actionOf(node))] });
    } else if (shape.length < 3 && !data.simplified) {
      // Rounding may have led a thin shape to a neighbour with a far-off formula.
      linearPieces(shape, inputs, (part, outputs) => pieces.push({ leaf: node, shape: part, outputs }));
    } else {
      pieces.push({ leaf: node, shape, outputs: data.outputs.map((_, i) => combine(formOf(node, i), inputs)) });
    }
  }
  return { inside, pieces };
}

/**
 * Returns an output before finishOne, or the action.
 * @param {Piece} piece
 * @param {Vertex} p
 * @param {number} output
 */
export function heightAt({ outputs }, p, output) {
  if (data.final !== "softmax") return valueAt(outputs[output], p);
  return normalize(outputs.map((line) => valueAt(line, p)))[output];
}

/**
 * Cuts a piece into parts on which the height, or the finished output, is as good as linear.
 * @param {Piece} piece
 * @param {boolean} finished
 */
export function flatParts({ shape }, finished) {
  const curved = data.final === "softmax" || (finished && (data.final === "tanh" || data.final === "sigmoid" || data.lower !== undefined));
  return curved ? tilesOf(shape, gridSize) : [shape];
}

/**
 * Returns the least and greatest value of an output on a node's pieces.
 * @param {Piece[]} pieces
 * @param {number} node
 * @param {number} output
 */
export function rangeOf(pieces, node, output) {
  let [least, greatest] = [Infinity, -Infinity];
  for (const piece of pieces) {
    if (!contains(node, piece.leaf)) continue;
    for (const p of flatParts(piece, false).flat()) {
      const value = finishOne(heightAt(piece, p, output), output);
      least = Math.min(least, value);
      greatest = Math.max(greatest, value);
    }
  }
  return [least, greatest];
}
