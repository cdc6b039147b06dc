// The tree. A node is its index in pre-order, so a subtree is a range of nodes.

import { data, decode, hasActions } from "./data.js";

/** @typedef {{node: number, holds: boolean}} Step - a rule and the branch taken */

// A rule links to its else child, and a leaf holds -1 - its action.
const links = new Int32Array(decode(data.links));
const forms = new Float64Array(decode(data.forms));
const formSize = data.inputs.length + 1;

/** @param {number} node */
export const isLeaf = (node) => links[node] < 0;

/** @param {number} node */
export const childrenOf = (node) => [node + 1, links[node]];

/** @param {number} leaf */
export const actionOf = (leaf) => -1 - links[leaf];

/** @param {number} node */
export const remarkOf = (node) => data.remarks[node] ?? data.usual;

const starts = new Int32Array(links.length + 1);
const ends = new Int32Array(links.length);
for (let node = 0; node < links.length; node++) {
  const count = isLeaf(node) ? (hasActions ? 0 : data.outputs.length) : 1;
  starts[node + 1] = starts[node] + count * formSize;
}
for (let node = links.length - 1; node >= 0; node--) {
  ends[node] = isLeaf(node) ? node + 1 : ends[links[node]];
}

/**
 * Returns a node's rule, or a leaf's formula for one raw output.
 * @param {number} node
 */
export function formOf(node, output = 0) {
  const start = starts[node] + output * formSize;
  return forms.subarray(start, start + formSize);
}

/**
 * @param {number} subtree
 * @param {number} node
 */
export const contains = (subtree, node) => subtree <= node && node < ends[subtree];

/** @param {number} node */
export const leavesOf = (node) => (ends[node] - node + 1) / 2;

/** @param {number} target */
export function pathTo(target) {
  /** @type {Step[]} */
  const path = [];
  for (let node = 0; node !== target; ) {
    const holds = target < links[node];
    path.push({ node, holds });
    node = holds ? node + 1 : links[node];
  }
  return path;
}
