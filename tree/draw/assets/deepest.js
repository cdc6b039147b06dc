// The point that is furthest inside some half-spaces of the unit cube, by linear programming in floats.

/**
 * @typedef {object} Side - form > 0, or form ≥ 0
 * @property {number[]} form - its slopes have the length 1
 * @property {boolean} strict
 */

const tolerance = 1e-10;
const maxPivots = 2000;

/** Two sides that make an equality are each moved outward by this much, so that there is room between them. */
export const equalitySlack = 1e-7;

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

/** @type {(form: number[], sign: number) => string} */
const keyOf = (form, sign) => form.map((entry) => Math.round((sign * entry) / tolerance)).join();

/**
 * Returns the centre of the largest ball within the sides and the cube, or nothing if they have no point in common.
 * @param {Side[]} sides
 * @param {number} dimensions
 */
export function deepestPoint(sides, dimensions) {
  const zeros = Array.from({ length: dimensions }, () => 0);
  const faces = zeros.flatMap((_, i) => [[...zeros.with(i, 1), 0], [...zeros.with(i, -1), 1]]);
  const all = sides.concat(faces.map((form) => ({ form, strict: false })));
  const opposites = new Set(all.map(({ form }) => keyOf(form, -1)));
  const faced = all.map(({ form }) => opposites.has(keyOf(form, 1)));
  if (all.some(({ strict }, i) => strict && faced[i])) return undefined;
  const forms = all.map(({ form }, i) => (faced[i] ? form.map((entry, j) => entry / equalitySlack + (j === dimensions ? 1 : 0)) : form));
  // The radius is shifted so that the cube's lowest corner can be the start.
  const shift = Math.max(...forms.map((form) => -form[dimensions]));
  const solution = maximizeLast(forms.map((form) => [...form.slice(0, -1).map((w) => -w), 1, form[dimensions] + shift]));
  return solution[dimensions] - shift < -equalitySlack ? undefined : solution.slice(0, -1);
}
