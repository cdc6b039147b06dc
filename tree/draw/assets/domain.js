// The domain: a circuit of planes and "at least" gates over the inputs and raw
// outputs. A literal is twice a node's index, plus one if it is negated.

import { data, layers } from "./data.js";
import { centerOf, combine, covers, cut, lineOf, sidesOf, square } from "./shape.js";

/** @import { Circuit } from "./data.js" */
/** @import { Line, Shape } from "./shape.js" */

// A truth is one of these, or the index of a plane that has yet to be decided.
export const TRUE = -1;
export const FALSE = -2;

/**
 * Returns a function that gives the truth of any literal.
 * @param {Circuit} circuit
 * @param {(plane: number) => number} truthOfPlane
 */
export function truthsOf({ planes, gates }, truthOfPlane) {
  const truths = planes.map((_, plane) => truthOfPlane(plane));
  /** @param {number} literal */
  const truthOf = (literal) => {
    const truth = truths[literal >> 1];
    return truth < 0 && literal & 1 ? TRUE + FALSE - truth : truth;
  };
  for (const { need, args } of gates) {
    let [held, possible, open] = [0, args.length, FALSE];
    for (const arg of args) {
      const truth = truthOf(arg);
      if (truth === TRUE) held++;
      else if (truth === FALSE) possible--;
      else if (open === FALSE) open = truth;
    }
    truths.push(held >= need ? TRUE : possible < need ? FALSE : open);
  }
  return truthOf;
}

/** @type {(circuit: Circuit, truthOfPlane: (plane: number) => number) => number} */
export const decide = (circuit, truthOfPlane) => truthsOf(circuit, truthOfPlane)(circuit.root);

/**
 * Returns the parts of a shape that the circuit admits. Lines and points are
 * among them only where they stand alone.
 * @param {Shape} shape
 * @param {Line[]} lines - one per plane
 * @returns {Shape[]}
 */
function admitted(shape, lines) {
  const truth = decide(data.drawnDomain, (plane) => {
    const sides = sidesOf(shape, lines[plane]);
    if (!sides.some((side) => side > 0)) return FALSE;
    return sides.some((side) => side < 0) ? plane : TRUE;
  });
  if (truth < 0) return truth === TRUE ? [shape] : [];
  const { above, on, below } = cut(shape, lines[truth]);
  // The parts are on known sides of this line, whatever rounding says.
  const [positive, rest] = [lines.with(truth, lineOf(0, 0, 1)), lines.with(truth, lineOf())];
  const sides = admitted(above, positive).concat(admitted(below, rest));
  const alone = admitted(on, rest).filter((thin) =>
    [centerOf(thin), ...thin].some((p) => !sides.some((s) => s.length > thin.length && covers(s, p))),
  );
  return sides.concat(alone);
}

/**
 * Visits the parts of a shape on which the network is affine, with its raw outputs.
 * @param {Shape} shape
 * @param {Line[]} inputs - of the layer at this depth
 * @param {(part: Shape, outputs: Line[]) => void} visit
 */
export function linearPieces(shape, inputs, visit, depth = 0) {
  const { weights, bias, slopes } = layers[depth];
  const units = Array.from(bias, (constant, i) => combine(weights.subarray(i * inputs.length), inputs, constant));
  if (slopes.length === 0) return visit(shape, units);
  let parts = [shape];
  for (const unit of units) {
    parts = parts.map((part) => cut(part, unit)).flatMap(({ above, below }) => [above, below].filter((s) => s.length > 0));
  }
  for (const part of parts) {
    const center = [centerOf(part)];
    const activated = units.map((unit, i) => (sidesOf(center, unit)[0] > 0 ? unit : combine([slopes[i], 0], [unit])));
    linearPieces(part, activated, visit, depth + 1);
  }
}

/**
 * Returns the parts of the window that lie in the domain.
 * @param {Line[]} inputs
 */
export function insideShapes(inputs) {
  const { planes } = data.drawnDomain;
  /** @type {Shape[][]} */
  const found = [];
  /** @type {(shape: Shape, outputs: Line[]) => void} */
  const search = (shape, outputs) => {
    const variables = inputs.concat(outputs);
    found.push(admitted(shape, planes.map((plane) => combine(plane.form, plane.variables.map((i) => variables[i])))));
  };
  const whole = square(1e-7); // a discrete domain has points on the very edge
  if (planes.some((plane) => plane.variables.some((i) => i >= inputs.length))) linearPieces(whole, inputs, search);
  else search(whole, []);
  return found.flat();
}
