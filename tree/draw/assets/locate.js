// Finds a slice that meets a node, by the centre of the largest ball in its cell.

import { data } from "./data.js";
import { formOf, pathTo } from "./tree.js";

const tolerance = 1e-10;
const maxPivots = 2000;

/**
 * Maximizes the last of x ≥ 0 subject to row·x ≤ bound, by the simplex method with Bland's rule.
 * @param {number[][]} rows - each ends in its bound, which is not negative
 */
function maximizeLast(rows) {
  const count = rows[0].length - 1;
  const costs = rows[0].map((_, j) => (j === count - 1 ? -1 : 0));
  const free = Array.from({ length: count }, (_, j) => j);
  const basic = rows.map((_, i) => count + i);
  for (let pivots = 0; pivots < maxPivots; pivots++) {
    const column = free.indexOf(Math.min(...free.filter((_, j) => costs[j] < -tolerance)));
    if (column < 0) break;
    const ratios = rows.map((row) => (row[column] > tolerance ? row[count] / row[column] : Infinity));
    const least = Math.min(...ratios);
    const leaving = basic.indexOf(Math.min(...basic.filter((_, i) => ratios[i] === least)));
    const pivot = rows[leaving].with(column, 1).map((entry) => entry / rows[leaving][column]);
    for (const row of [...rows, /** @type {number[]} */ (costs)]) {
      const factor = row[column];
      row[column] = 0;
      pivot.forEach((entry, j) => (row[j] -= factor * entry));
    }
    rows[leaving] = pivot;
    [basic[leaving], free[column]] = [free[column], basic[leaving]];
  }
  return free.map((_, j) => rows[basic.indexOf(j)]?.[count] ?? 0);
}

/**
 * Returns the point of a box that is furthest inside form > 0 for every form.
 * @param {number[][]} sides
 * @param {number[][]} box
 */
function deepestPoint(sides, box) {
  const unit = box.map(() => 0);
  const scaled = sides.flatMap((form) => {
    const slopes = box.map(([lower, upper], i) => form[i] * (upper - lower));
    const constant = box.reduce((sum, [lower], i) => sum + form[i] * lower, form[box.length]);
    const length = Math.hypot(...slopes);
    return length > 0 ? [[...slopes, constant].map((entry) => entry / length)] : [];
  });
  box.forEach((_, i) => scaled.push([...unit.with(i, 1), 0], [...unit.with(i, -1), 1]));
  // The radius is shifted so that the box's lowest corner can be the start.
  const shift = Math.max(...scaled.map((form) => -form[box.length]));
  const shares = maximizeLast(scaled.map((form) => [...form.slice(0, -1).map((w) => -w), 1, form[box.length] + shift]));
  return box.map(([lower, upper], i) => lower + shares[i] * (upper - lower));
}

/**
 * Returns a point on the node's path. Of the invariants it heeds only ranges and
 * discrete values, so the caller must look whether it is in the domain.
 * @param {number} node
 * @param {number[][]} ranges
 */
export function pointOf(node, ranges) {
  const sides = pathTo(node).map((step) => Array.from(formOf(step.node), (w) => (step.holds ? w : -w)));
  const box = ranges.map((range, i) => (data.inputs[i].stops.length === 1 ? [0, 0].fill(data.inputs[i].stops[0]) : range));
  data.inputs.forEach(({ stops }, i) => {
    if (stops.length < 2) return;
    const best = deepestPoint(sides, box)[i];
    box[i] = [0, 0].fill(stops.reduce((a, b) => (Math.abs(b - best) < Math.abs(a - best) ? b : a)));
  });
  return deepestPoint(sides, box);
}
