// What eqtree wrote into the page. Affine forms have their constant last.

/**
 * @typedef {object} Input
 * @property {string} name
 * @property {string} label
 * @property {number} lower - of the range that is shown at first
 * @property {number} upper
 * @property {string[]} ends - those two for reading: a float32 bound is short, and rounded inward
 * @property {boolean} cropped - the domain goes on beyond them
 * @property {string} value - where the slice lies at first
 * @property {boolean} integer
 * @property {string[]} stops - all of its values, if it has few; else empty
 *
 * @typedef {object} Term - over the inputs, the raw outputs and maxima
 * @property {number[]} variables
 * @property {number[]} form
 * @property {string[]} exact - the form in whole numbers, to be divided by the denominator
 * @property {string} denominator
 *
 * @typedef {object} Circuit
 * @property {{variable: number, terms: Term[]}[]} maxima
 * @property {Term[]} planes
 * @property {{need: number, args: number[]}[]} gates
 * @property {number} root
 * @property {boolean} partial - it lacks invariants that take a solver
 *
 * @typedef {object} Data
 * @property {Input[]} inputs
 * @property {number[]} axes
 * @property {string[]} outputs
 * @property {string[]} actions - empty unless the final step is argmax
 * @property {string} final
 * @property {number[]} scale
 * @property {number[]} offset
 * @property {number[]} [lower] - with upper, clips the outputs last of all
 * @property {number[]} [upper]
 * @property {boolean} simplified
 * @property {[string, string][]} claims - what is known of a simplified tree
 * @property {number} points - how many were recorded
 * @property {{weights: string, bias: string, slopes: string}[]} layers - none for a simplified tree
 * @property {Circuit} domain - for typed points
 * @property {Circuit} drawnDomain - the same without maxima
 * @property {string} links
 * @property {string} forms
 * @property {number[][]} origins - per rule, a unit and -1 or two outputs, then the units whose side differs from the rule above
 * @property {Record<number, number | undefined>} visits - of a leaf
 * @property {Record<number, number | undefined>} bounds - on the error of a leaf
 * @property {Record<number, string | undefined>} remarks - on the visits and the bound of a node
 * @property {string} usual - the remark of any other node
 * @property {number[]} closed - subtrees that no recorded point reaches, if they start closed
 * @property {string[]} actionColors
 * @property {string[]} scaleColors - from low to high
 * @property {string[]} notes
 * @property {string} invariants
 * @property {[string, string][]} figures
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const hasActions = data.actions.length > 0;

/** @param {string} base64 */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** The last layer has no slopes. */
export const layers = data.layers.map((layer) => ({
  weights: new Float64Array(decode(layer.weights)),
  bias: new Float64Array(decode(layer.bias)),
  slopes: new Float64Array(decode(layer.slopes)),
}));

/**
 * Applies a tanh or sigmoid, then the scale, the offset and the clip, to one output.
 * @param {number} value
 * @param {number} output
 */
export function finishOne(value, output) {
  if (data.final === "tanh") value = Math.tanh(value);
  if (data.final === "sigmoid") value = 1 / (1 + Math.exp(-value));
  value = data.scale[output] * value + data.offset[output];
  return Math.min(Math.max(value, data.lower?.[output] ?? -Infinity), data.upper?.[output] ?? Infinity);
}

/**
 * Applies a softmax, if that is the final step; finishOne does the rest.
 * @param {number[]} raw
 */
export function normalize(raw) {
  if (data.final !== "softmax") return raw;
  const largest = Math.max(...raw);
  const powers = raw.map((value) => (value === largest ? 1 : Math.exp(value - largest)));
  const sum = powers.reduce((a, b) => a + b);
  return powers.map((power) => power / sum);
}
