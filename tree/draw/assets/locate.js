// Finds a slice that meets a node.
//
// It takes the point deepest within the node's path. While the domain rejects that point, it
// branches on a plane of the domain that is to blame, and tries again. Floats only propose
// here: a slice is taken once it is seen to meet the node.

import { data, hasActions } from "./data.js";
import { deepestPoint, equalitySlack } from "./deepest.js";
import { FALSE, TRUE, truthsOf } from "./domain.js";
import { fullRange, hullOf, rangeAround, valueNear } from "./inputs.js";
import { centerOf } from "./shape.js";
import { sliceOf } from "./slice.js";
import { formOf, isLeaf, pathTo } from "./tree.js";

/** @import { Term } from "./data.js" */
/** @import { Side } from "./deepest.js" */
/** @import { Cutting } from "./slice.js" */

// The search gives up after so many linear programs, or candidates, in each box.
const maxPrograms = 500;
const maxCandidates = 12;

/**
 * Returns one side of a form in the box, which becomes the unit cube; or none if the form is constant.
 * @param {ArrayLike<number>} form
 * @param {boolean} holds
 * @param {number[][]} box
 * @returns {Side[]}
 */
function sideIn(form, holds, box) {
  const slopes = box.map(([lower, upper], i) => form[i] * (upper - lower));
  const constant = box.reduce((sum, [lower], i) => sum + form[i] * lower, form[box.length]);
  const length = Math.hypot(...slopes);
  return length > 0 ? [{ form: [...slopes, constant].map((entry) => entry / (holds ? length : -length)), strict: holds }] : [];
}

/**
 * Writes a plane of the domain as a form over the inputs. Outputs have a form only at a leaf with
 * formulas; elsewhere their planes become 0, so that either side of them is taken on trust.
 * @param {Term} plane
 * @param {number} node
 */
function overInputs({ variables, form }, node) {
  const count = data.inputs.length;
  const dense = [...data.inputs.map((_, i) => form[variables.indexOf(i)] ?? 0), form[variables.length]];
  for (const [k, variable] of variables.entries()) {
    if (variable < count) continue;
    if (hasActions || !isLeaf(node)) return dense.fill(0);
    formOf(node, variable - count).forEach((entry, i) => (dense[i] += form[k] * entry));
  }
  return dense;
}

/**
 * Returns the literal of an open plane that helps to make a literal false at the point.
 * @param {number} literal - false at the point, and open under the choices made
 * @param {(literal: number) => number} atPoint
 * @param {(literal: number) => number} chosen
 * @returns {number}
 */
function culpritOf(literal, atPoint, chosen) {
  const { planes, gates } = data.drawnDomain;
  if (literal >> 1 < planes.length) return literal;
  const wanted = gates[(literal >> 1) - planes.length].args.map((arg) => arg ^ (literal & 1));
  return culpritOf(wanted.filter((arg) => atPoint(arg) === FALSE && chosen(arg) >= 0)[0], atPoint, chosen);
}

/**
 * Yields points of the box that seem to lie in the node and the domain.
 * @param {number} node
 * @param {number[][]} box
 */
function* pointsOf(node, box) {
  const circuit = data.drawnDomain;
  const forms = circuit.planes.map((plane) => overInputs(plane, node));
  const positives = forms.map((form) => sideIn(form, true, box).at(0)?.form);
  const path = pathTo(node).flatMap((step) => sideIn(formOf(step.node), step.holds, box));
  /** @type {number[][]} the literals that each branch takes to be true */
  const pending = [[]];
  for (let programs = 0, literals; programs < maxPrograms && (literals = pending.pop()); ) {
    const choices = new Map(literals.map((literal) => [literal >> 1, literal & 1 ? FALSE : TRUE]));
    const chosen = truthsOf(circuit, (plane) => choices.get(plane) ?? plane);
    if (chosen(circuit.root) === FALSE) continue;
    programs++;
    const shares = deepestPoint(path.concat(literals.flatMap((literal) => sideIn(forms[literal >> 1], !(literal & 1), box))), box.length);
    if (!shares) continue;
    /** @param {number} plane */
    const distance = (plane) => positives[plane]?.reduce((sum, w, i) => sum + w * (shares[i] ?? 1), 0) ?? 0;
    const atPoint = truthsOf(circuit, (plane) => choices.get(plane) ?? (distance(plane) > 2 * equalitySlack ? TRUE : FALSE));
    if (atPoint(circuit.root) === TRUE) {
      yield box.map(([lower, upper], i) => lower + shares[i] * (upper - lower));
    } else {
      const culprit = culpritOf(circuit.root, atPoint, chosen);
      pending.push([...literals, culprit ^ 1], [...literals, culprit]);
    }
  }
}

/**
 * Yields slices that may meet a node, with the shortest numbers first.
 * @param {Cutting} cutting
 * @param {number} node
 * @returns {Generator<Cutting>}
 */
function* candidatesFor({ axes, ranges, values }, node) {
  yield { axes, values, ranges: axes.map((input, axis) => hullOf(...fullRange(input), ...ranges[axis])) };
  for (const growth of data.inputs.some((input) => input.cropped) ? [0, 10, 1e3, 1e6] : [0]) {
    const box = data.inputs.map(({ lower, upper, cropped }) => (cropped ? [lower - growth * (upper - lower), upper + growth * (upper - lower)] : [lower, upper]));
    let count = 0;
    for (const point of pointsOf(node, box)) {
      for (const precision of [1e-2, 1e-4, 1e-6, 0]) {
        yield {
          axes,
          values: point.map((value, i) => (axes.includes(i) ? values[i] : valueNear(i, value, precision * (box[i][1] - box[i][0])))),
          ranges: axes.map((input) => rangeAround(input, fullRange(input), point[input])),
        };
      }
      if (++count === maxCandidates) break;
    }
  }
}

/**
 * Returns a slice that meets a node: the given one if it does, or if none is found. It keeps the zoom.
 * @param {Cutting} cutting
 * @param {number} node
 * @returns {Cutting}
 */
export function placeNode({ axes, ranges, values }, node) {
  const given = { axes, ranges, values };
  if (sliceOf(given, node).pieces.length > 0) return given;
  for (const candidate of candidatesFor(given, node)) {
    const [piece] = sliceOf(candidate, node).pieces;
    if (!piece) continue;
    const { u, v } = centerOf(piece.shape);
    const moved = candidate.ranges.map(([lower, upper], axis) => rangeAround(axes[axis], ranges[axis], lower + [u, v][axis] * (upper - lower)));
    const zoomed = [ranges, moved].map((choice) => ({ ...candidate, ranges: choice }));
    return zoomed.find((choice) => sliceOf(choice, node).pieces.length > 0) ?? candidate;
  }
  return given;
}
