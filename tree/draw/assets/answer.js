// The answer at a typed point, as eqtree eval gives it.
//
// The tree's coefficients are rounded here, so they only explain. The outputs
// come from the network, without rounding, and on the domain the two are equal.
// A simplified tree answers itself: its coefficients are the shortest decimals of their floats.

import { data, finishOne, hasActions, layers, normalize } from "./data.js";
import { decide, FALSE, TRUE } from "./domain.js";
import { fromFloats, magnitude, overOneDenominator, parseDecimal, toFloat } from "./exact.js";
import { actionOf, childrenOf, formOf, isLeaf } from "./tree.js";

/** @import { Term } from "./data.js" */
/** @import { Exact } from "./exact.js" */

/**
 * @typedef {object} Answer
 * @property {number[]} outputs - or the one action
 * @property {"inside" | "outside" | "undecided"} place
 * @property {number} node - the leaf, or the rule that is too close to call
 */

/** @type {{weights: Exact, bias: Exact, slopes: Exact}[] | undefined} */
let exactLayers;

/** @param {Exact} point */
function rawOutputs(point) {
  exactLayers ??= layers.map((layer) => ({
    weights: fromFloats(layer.weights),
    bias: fromFloats(layer.bias),
    slopes: fromFloats(layer.slopes),
  }));
  return exactLayers.reduce((/** @type {Exact} */ x, { weights, bias, slopes }) => {
    const width = x.numerators.length;
    const denominator = x.denominator * weights.denominator;
    const numerators = bias.numerators.map((constant, unit) => {
      const sum = x.numerators.reduce((s, value, i) => s + value * weights.numerators[unit * width + i], 0n);
      const z = sum * bias.denominator + constant * denominator;
      return z * (z > 0n ? slopes.denominator : (slopes.numerators[unit] ?? 1n));
    });
    return { numerators, denominator: denominator * bias.denominator * slopes.denominator };
  }, point);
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
    if (close && !data.exactRules.includes(node)) break;
    node = childrenOf(node)[sum > 0n ? 0 : 1];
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
  const { numerators, denominator } = overOneDenominator(Array.from(form).flatMap((c) => parseDecimal(`${c}`) ?? []), 10n);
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
export function answerAt(point) {
  if (data.simplified) return simplifiedAnswerAt(point);
  const raw = rawOutputs(point);
  const scores = raw.numerators;
  const outputs = hasActions
    ? [scores.reduce((best, score, i) => (score > scores[best] ? i : best), 0)]
    : normalize(scores.map((n) => toFloat(n, raw.denominator))).map(finishOne);
  return { outputs, place: placeOf(point, raw), node: descend(point) };
}
