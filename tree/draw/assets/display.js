// Rules and formulas in words, as eqtree prints them. Numbers are rounded, but for
// those of a simplified tree.

import { data, hasActions } from "./data.js";
import { actionOf, formOf, isLeaf } from "./tree.js";

const defaultDigits = 5;
const floatDigits = 17;

/**
 * @param {number} value
 * @param {number} digits - significant ones
 */
export const numberText = (value, digits = defaultDigits) => `${Number(value.toPrecision(digits))}`.replaceAll("-", "−");

/** @type {(count: number, one: string, many: string) => string} */
export const countText = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {number} input */
export function inputTitle(input) {
  const { name, label } = data.inputs[input];
  return label ? `${name} (${label})` : name;
}

/**
 * Adds digits where a value would pass for a round number that it is not.
 * @param {number} value
 * @param {number} digits
 */
function coefficientText(value, digits) {
  if (data.simplified) return numberText(value, floatDigits);
  /** @param {string} text */
  const misleads = (text) => text.includes("00e") && Number(text) !== value;
  while (digits < floatDigits && misleads(value.toExponential(digits - 1))) digits++;
  return numberText(value, digits);
}

/**
 * @param {Iterable<number>} form
 * @param {string[]} names
 * @param {number} digits
 */
function sumText(form, names, digits) {
  const terms = [...form].flatMap((c, i) => {
    const size = coefficientText(Math.abs(c), digits);
    const term = i === names.length ? size : size === "1" ? names[i] : `${size}·${names[i]}`;
    return c === 0 ? [] : [`${c < 0 ? "−" : "+"} ${term}`];
  });
  return terms.join(" ").replace(/^\+ /, "").replace(/^− /, "−") || "0";
}

const inputNames = data.inputs.map((input) => input.name);

/**
 * Returns how far each input's range moves a form, and the digits that it takes to show that.
 * @param {Float64Array} form
 */
function swaysOf(form) {
  const sways = data.inputs.map(({ lower, upper, stops }, i) => Math.abs(form[i]) * (stops.length === 1 ? 0 : upper - lower));
  const size = data.inputs.reduce((sum, { lower, upper }, i) => sum + Math.abs(form[i]) * Math.max(-lower, upper), 0);
  const lost = Math.ceil(Math.log10(size / sways.reduce((a, b) => a + b))) - 1;
  return { sways, digits: Math.min(defaultDigits + Math.max(lost || 0, 0), floatDigits) };
}

/**
 * Writes one side of a rule, solved for the input that sways it most.
 * @param {number} node
 * @param {boolean} holds
 */
export function ruleText(node, holds) {
  const form = formOf(node);
  const { sways, digits } = swaysOf(form);
  // Solving for an input changes no digit if its coefficient is 1 or -1.
  const pulls = sways.map((sway, i) => (data.simplified && Math.abs(form[i]) !== 1 ? -1 : sway));
  const pivot = pulls.indexOf(Math.max(...pulls));
  if (pulls[pivot] < 0) {
    return `${sumText(form.subarray(0, -1), inputNames, digits)} ${holds ? ">" : "≤"} ${coefficientText(-form[sways.length], digits)}`;
  }
  const rest = form.map((c, i) => (i === pivot ? 0 : -c / form[pivot]));
  if (!form[pivot] || !rest.every(Number.isFinite)) return `${sumText(form, inputNames, digits)} ${holds ? ">" : "≤"} 0`;
  const relation = (holds ? "><" : "≤≥")[form[pivot] > 0 ? 0 : 1];
  return `${inputNames[pivot]} ${relation} ${sumText(rest, inputNames, digits)}`;
}

/**
 * @param {number} leaf
 * @param {number} output
 */
export function formulaText(leaf, output) {
  const [form, name] = [formOf(leaf, output), data.outputs[output]];
  const raw = sumText(form, inputNames, swaysOf(form).digits);
  if (data.final === "softmax") return `raw(${name}) = ${raw}`;
  const value = data.final === "none" ? raw : sumText([data.scale[output], data.offset[output]], [`${data.final}(${raw})`], defaultDigits);
  const limits = [data.lower, data.upper].flatMap((ends) => ends?.[output] ?? []);
  const texts = limits.map((end) => coefficientText(end, defaultDigits).replace(`${Number.MAX_VALUE}`, "inf"));
  return `${name} = ${limits.length > 0 ? `clip(${value}, ${texts.join(", ")})` : value}`;
}

/**
 * Returns a rule, an action, or the formula of one output.
 * @param {number} node
 * @param {number} output
 */
export function summaryOf(node, output) {
  if (!isLeaf(node)) return ruleText(node, true);
  return hasActions ? `action = ${data.actions[actionOf(node)]}` : formulaText(node, output);
}
