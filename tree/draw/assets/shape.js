// Convex shapes in the window, which is the unit square, and lines across it.

/**
 * @typedef {{u: number, v: number}} Vertex
 * @typedef {Vertex[]} Shape - a point, a segment or a counterclockwise polygon
 * @typedef {{a: number, b: number, c: number, noise: number}} Line - a·u + b·v + c
 */

// The share of its terms' size below which a sum counts as zero.
const rounding = 2 ** -44;

/** @returns {Line} */
export const lineOf = (a = 0, b = 0, c = 0) => ({ a, b, c, noise: 0 });

/**
 * Returns the weighted sum of the lines, plus a constant.
 * @param {ArrayLike<number>} weights
 * @param {Line[]} lines
 */
export function combine(weights, lines, constant = weights[lines.length]) {
  const sum = { a: 0, b: 0, c: constant, noise: rounding * Math.abs(constant) };
  lines.forEach(({ a, b, c }, i) => {
    sum.a += weights[i] * a;
    sum.b += weights[i] * b;
    sum.c += weights[i] * c;
    sum.noise += rounding * Math.abs(weights[i]) * (Math.abs(a) + Math.abs(b) + Math.abs(c));
  });
  return sum;
}

/**
 * @param {Line} line
 * @param {Vertex} p
 */
export const valueAt = (line, p) => line.a * p.u + line.b * p.v + line.c;

/**
 * Returns the line's value at each vertex, with noise as zero.
 * @param {Shape} shape
 * @param {Line} line
 */
export function sidesOf(shape, line) {
  return shape.map((p) => {
    const value = valueAt(line, p);
    return Math.abs(value) > line.noise ? value : 0;
  });
}

/**
 * Splits a shape where the line changes sign. One on which it does not is
 * returned whole: above if the line is positive somewhere, and else below.
 * @param {Shape} shape
 * @param {Line} line
 * @returns {{above: Shape, on: Shape, below: Shape}}
 */
export function cut(shape, line) {
  const sides = sidesOf(shape, line);
  if (!sides.some((side) => side > 0)) return { above: [], on: [], below: shape };
  if (!sides.some((side) => side < 0)) return { above: shape, on: [], below: [] };
  /** @type {Shape[]} */
  const [above, on, below] = [[], [], []];
  shape.forEach((p, i) => {
    const j = (i + 1) % shape.length;
    if (sides[i] >= 0) above.push(p);
    if (sides[i] <= 0) below.push(p);
    if (sides[i] === 0) on.push(p);
    if (Math.sign(sides[i]) * Math.sign(sides[j]) < 0 && (shape.length > 2 || i === 0)) {
      const t = sides[i] / (sides[i] - sides[j]);
      const crossing = { u: p.u + t * (shape[j].u - p.u), v: p.v + t * (shape[j].v - p.v) };
      for (const part of [above, on, below]) part.push(crossing);
    }
  });
  return { above, on: on.slice(0, 2), below };
}

/** @param {number} margin */
export function square(margin) {
  const [lo, hi] = [-margin, 1 + margin];
  return [{ u: lo, v: lo }, { u: hi, v: lo }, { u: hi, v: hi }, { u: lo, v: hi }];
}

/** @param {Shape} shape */
export function centerOf(shape) {
  return shape.reduce((c, p) => ({ u: c.u + p.u / shape.length, v: c.v + p.v / shape.length }), { u: 0, v: 0 });
}

/** @param {Shape} shape */
export function areaOf(shape) {
  return shape.reduce((sum, p, i) => sum + (p.u * shape[(i + 1) % shape.length].v - p.v * shape[(i + 1) % shape.length].u) / 2, 0);
}

/**
 * Cuts a shape along a grid of count by count tiles.
 * @param {Shape} shape
 * @param {number} count
 */
export function tilesOf(shape, count) {
  /** @type {(rest: Shape, a: number, b: number) => Shape[]} */
  const strips = (rest, a, b) => {
    const parts = [];
    let step = Math.floor(Math.min(...rest.map((p) => a * p.u + b * p.v))) + 1;
    for (; rest.length > 0; step++) {
      const { above, below } = cut(rest, lineOf(a, b, -step));
      if (below.length > 0) parts.push(below);
      rest = above;
    }
    return parts;
  };
  return strips(shape, count, 0).flatMap((column) => strips(column, 0, count));
}

/**
 * Reports whether a polygon or segment holds p, on its edge or within.
 * @param {Shape} shape
 * @param {Vertex} p
 */
export function covers(shape, p) {
  return shape.every((from, i) => {
    const to = shape[(i + 1) % shape.length];
    const [du, dv, pu, pv] = [to.u - from.u, to.v - from.v, p.u - from.u, p.v - from.v];
    const margin = -1e-9 * Math.hypot(du, dv);
    return du * pv - dv * pu >= margin && (shape.length > 2 || du * pu + dv * pv >= margin);
  });
}
