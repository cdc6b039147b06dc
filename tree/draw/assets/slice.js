// The tree's regions on a plane through the inputs.

import { data, hasActions } from "./data.js";
import { insideShapes, linearPieces } from "./domain.js";
import { combine, cut, lineOf } from "./shape.js";
import { childrenOf, contains, formOf, isLeaf } from "./tree.js";
import { floatOf } from "./typing.js";

/** @import { Line, Shape } from "./shape.js" */

/**
 * @typedef {{leaf: number, shape: Shape, outputs: Line[]}} Piece - a convex part of a region
 * @typedef {{inside: Shape[], pieces: Piece[]}} Slice
 * @typedef {{axes: number[], ranges: number[][], values: string[]}} Cutting - a range per axis, and a value per input
 */

/**
 * @param {Cutting} cutting
 * @param {number} subtree - the node whose pieces are wanted
 * @returns {Slice}
 */
export function sliceOf({ axes, ranges, values }, subtree = 0) {
  const inputs = values.map((text) => lineOf(0, 0, floatOf(text)));
  ranges.forEach(([lower, upper], axis) => (inputs[axes[axis]] = axis === 0 ? lineOf(upper - lower, 0, lower) : lineOf(0, upper - lower, lower)));
  /** @type {Piece[]} */
  const pieces = [];
  const inside = insideShapes(inputs);
  const pending = inside.map((shape) => ({ node: 0, shape }));
  for (let next; (next = pending.pop()); ) {
    const { node, shape } = next;
    if (shape.length === 0 || !(contains(subtree, node) || contains(node, subtree))) continue;
    if (!isLeaf(node)) {
      const { above, below } = cut(shape, combine(formOf(node), inputs));
      const [then, otherwise] = childrenOf(node);
      pending.push({ node: then, shape: above }, { node: otherwise, shape: below });
    } else if (hasActions) {
      pieces.push({ leaf: node, shape, outputs: [] });
    } else if (shape.length < 3 && !data.simplified) {
      // Rounding may have led a thin shape to a neighbour with a far-off formula.
      linearPieces(shape, inputs, (part, outputs) => pieces.push({ leaf: node, shape: part, outputs }));
    } else {
      pieces.push({ leaf: node, shape, outputs: data.outputs.map((_, i) => combine(formOf(node, i), inputs)) });
    }
  }
  return { inside, pieces };
}
