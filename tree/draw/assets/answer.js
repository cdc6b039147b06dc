// The answer at a typed point, as eqtree eval gives it.
//
// The tree's coefficients are rounded here. So the outputs come from the network, without
// rounding, and so does any rule that the point is too close to; on the domain the two are equal.
// A simplified tree answers itself: its coefficients are the shortest decimals of their floats.

import { data, finishOne, hasActions, layers, normalize } from "./data.js";
import { decide, FALSE, TRUE } from "./domain.js";
import { fromFloats, magnitude, overOneDenominator, toFloat } from "./exact.js";
import { actionOf, childrenOf, formOf, isLeaf, pathTo } from "./tree.js";
import { fractionOf } from "./typing.js";

/** @import { Term } from "./data.js" */
/** @import { Exact } from "./exact.js" */

/**
 * @typedef {object} Answer
 * @property {number[]} outputs - or the one action
 * @property {"inside" | "outside" | "undecided"} place
 * @property {number} node - the leaf, or 0 where the tree says nothing
 */

/** @type {{weights: Exact, bias: Exact, slopes: Exact}[] | undefined} */
let exactLayers;

/**
 * Returns the sums of every layer, the last of which are the raw outputs.
 * @param {Exact} point
 * @param {Set<number>} [active] - the units to take as active, in place of those that are
 */
function sumsAt(point, active) {
  exactLayers ??= layers.map((layer) => ({
    weights: fromFloats(layer.weights),
    bias: fromFloats(layer.bias),
    slopes: fromFloats(layer.slopes),
  }));
  let [x, first] = [point, 0];
  return exactLayers.map(({ weights, bias, slopes }) => {
    const width = x.numerators.length;
    const scale = x.denominator * weights.denominator;
    const numerators = bias.numerators.map((constant, unit) => {
      const sum = x.numerators.reduce((s, value, i) => s + value * weights.numerators[unit * width + i], 0n);
      return sum * bias.denominator + constant * scale;
    });
    const denominator = scale * bias.denominator;
    const activated = slopes.numerators.map((slope, i) => numerators[i] * ((active?.has(first + i) ?? numerators[i] > 0n) ? slopes.denominator : slope));
    [x, first] = [{ numerators: activated, denominator: denominator * slopes.denominator }, first + numerators.length];
    return { numerators, denominator };
  });
}

/**
 * Decides a rule as the unit, or the lead of one score, that it stands for.
 * @param {number} node
 * @param {Exact} point
 */
function holdsExactly(node, point) {
  /** @type {Set<number>} */
  const active = new Set();
  for (const rule of [...pathTo(node).map((step) => step.node), node]) {
    for (const unit of data.origins[rule].slice(2)) if (!active.delete(unit)) active.add(unit);
  }
  const [index, other] = data.origins[node];
  const sums = sumsAt(point, active).map((layer) => layer.numerators);
  const scores = sums[sums.length - 1];
  return other < 0 ? sums.flat()[index] > 0n : scores[index] > scores[other];
}

/**
 * @param {Exact} point
 * @param {Exact} raw
 * @returns {Answer["place"]}
 */
function placeOf(point, raw) {
  const whole = data.inputs.every((input, i) => !input.integer || point.numerators[i] % point.denominator === 0n);
  let one = point.denominator * raw.denominator;
  let values = [...point.numerators.map((n) => n * raw.denominator), ...raw.numerators.map((n) => n * point.denominator)];
  /** @param {Term} term */
  const numeratorOf = ({ variables, exact }) => exact.reduce((sum, w, i) => sum + BigInt(w) * (values[variables[i]] ?? one), 0n);
  for (const { variable, terms } of data.domain.maxima) {
    const fractions = terms.map((term) => [numeratorOf(term), BigInt(term.denominator)]);
    const [numerator, denominator] = fractions.reduce((a, b) => (b[0] * a[1] > a[0] * b[1] ? b : a));
    values = values.map((value) => value * denominator);
    values[variable] = numerator;
    one *= denominator;
  }
  const truth = decide(data.domain, (plane) => (numeratorOf(data.domain.planes[plane]) > 0n ? TRUE : FALSE));
  if (!whole || truth === FALSE) return "outside";
  return data.domain.partial ? "undecided" : "inside";
}

/** @param {Exact} point */
function descend(point) {
  let node = 0;
  while (!isLeaf(node)) {
    const terms = fromFloats(formOf(node)).numerators.map((w, i) => w * (point.numerators[i] ?? point.denominator));
    const sum = terms.reduce((a, b) => a + b);
    // Rounding moved each term by less than 2^-52 of itself.
    const close = magnitude(sum) << 52n < terms.reduce((s, term) => s + magnitude(term), 0n);
    node = childrenOf(node)[(close ? holdsExactly(node, point) : sum > 0n) ? 0 : 1];
  }
  return node;
}

/**
 * Returns the value of a simplified tree's form, as a numerator and a denominator.
 * @param {Float64Array} form
 * @param {Exact} point
 * @returns {[bigint, bigint]}
 */
function decimalValue(form, point) {
  const { numerators, denominator } = overOneDenominator(Array.from(form, (c) => fractionOf(`${c}`)));
  return [numerators.reduce((sum, w, i) => sum + w * (point.numerators[i] ?? point.denominator), 0n), denominator * point.denominator];
}

/**
 * @param {Exact} point
 * @returns {Answer}
 */
function simplifiedAnswerAt(point) {
  let node = 0;
  while (!isLeaf(node)) node = childrenOf(node)[decimalValue(formOf(node), point)[0] > 0n ? 0 : 1];
  const outputs = hasActions
    ? [actionOf(node)]
    : normalize(data.outputs.map((_, i) => toFloat(...decimalValue(formOf(node, i), point)))).map(finishOne);
  return { outputs, place: placeOf(point, { numerators: [], denominator: 1n }), node };
}

/**
 * @param {Exact} point
 * @returns {Answer}
 */
function exactAnswerAt(point) {
  const [raw] = sumsAt(point).slice(-1);
  const scores = raw.numerators;
  const outputs = hasActions
    ? [scores.reduce((best, score, i) => (score > scores[best] ? i : best), 0)]
    : normalize(scores.map((n) => toFloat(n, raw.denominator))).map(finishOne);
  const place = placeOf(point, raw);
  return { outputs, place, node: place === "outside" ? 0 : descend(point) };
}

/** @type {{key: string, answer: Answer} | undefined} */
let latestAnswer;

/** @param {string[]} point - as from readNumber */
export function answerAt(point) {
  if (latestAnswer?.key !== `${point}`) {
    const answer = (data.simplified ? simplifiedAnswerAt : exactAnswerAt)(overOneDenominator(point.map(fractionOf)));
    latestAnswer = { key: `${point}`, answer };
  }
  return latestAnswer.answer;
}
