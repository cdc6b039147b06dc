// Numbers in fields: what they take, which is what eqtree eval --at takes, and how they are shown.

import { element } from "./dom.js";
import { toFloat } from "./exact.js";

/** @import { Fraction } from "./exact.js" */

// So that one number cannot stall the page.
const maxDigits = 1200;
const maxExponent = 1200;

/** What is wrong with a reader's text, as the end of a sentence. */
export class Refusal extends Error {}

/**
 * Returns the message of a refusal, or "" if there is none.
 * @param {() => unknown} attempt
 */
export function refusalOf(attempt) {
  try {
    attempt();
    return "";
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/**
 * @param {string} text
 * @returns {Fraction}
 */
function parseDecimal(text) {
  const [, sign, whole = "", places = "", exponent = "0"] = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  const digits = whole + places;
  if (!digits) throw new Refusal("is not a number such as −0.5, 1e-3 or 1/3");
  if (digits.length > maxDigits) throw new Refusal(`has more than ${maxDigits} digits`);
  if (Math.abs(Number(exponent)) > maxExponent) throw new Refusal(`has an exponent beyond ±${maxExponent}`);
  const power = Number(exponent) - places.length;
  return [BigInt(sign + digits) * 10n ** BigInt(Math.max(power, 0)), 10n ** BigInt(Math.max(-power, 0))];
}

/**
 * Returns the value of a decimal, or of a quotient of two.
 * @param {string} text - in ASCII
 * @returns {Fraction}
 */
export function fractionOf(text) {
  const slash = text.indexOf("/");
  if (slash < 0) return parseDecimal(text);
  const [[a, b], [c, d]] = [text.slice(0, slash), text.slice(slash + 1)].map(parseDecimal);
  if (c === 0n) throw new Refusal("divides by zero");
  return c < 0n ? [-a * d, -b * c] : [a * d, b * c];
}

/** @param {string} text - in ASCII */
export const floatOf = (text) => (text.includes("/") ? toFloat(...fractionOf(text)) : Number(text));

/**
 * Returns a typed number in ASCII, or refuses it.
 * @param {string} typed
 */
export function readNumber(typed) {
  const ascii = typed.replace(/[−–]/g, "-").replace(/[！-～]/g, (wide) => wide.normalize("NFKC")).trim();
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(ascii)) throw new Refusal("has a comma that may mark decimals or thousands");
  const text = ascii.replace(",", ".").replace(/\s*\/\s*/, "/");
  if (!Number.isFinite(toFloat(...fractionOf(text)))) throw new Refusal("is too large: the limit is 1.8e308");
  return text;
}

/** @param {HTMLInputElement} field */
const fitField = (field) => field.style.setProperty("--length", `${field.value.length}`);

/**
 * Returns a field that grows with its text, so that no digit is hidden.
 * @param {Record<string, string>} properties
 */
export function numberField(properties) {
  const field = element("input", { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: false, ...properties });
  field.addEventListener("input", () => fitField(field));
  return field;
}

/**
 * @param {HTMLInputElement} field
 * @param {string} text
 */
export function fillField(field, text) {
  if (field.value !== text) field.value = text;
  field.ariaInvalid = "false";
  fitField(field);
}
