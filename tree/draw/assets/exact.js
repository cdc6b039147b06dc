// Arithmetic without rounding, on vectors of fractions with one denominator.

/** @typedef {{numerators: bigint[], denominator: bigint}} Exact */

// As in eqtree eval, so that one number cannot stall the page.
const maxDigits = 1200;
const maxExponent = 1200;

/**
 * Reads a decimal as digits times a power of ten, or returns null.
 * @param {string} text
 */
export function parseDecimal(text) {
  const match = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text.trim().replaceAll("−", "-"));
  if (!match) return null;
  const [, sign, whole, fraction = "", exponent = "0"] = match;
  const digits = whole + fraction;
  if (!digits || digits.length > maxDigits || Math.abs(Number(exponent)) > maxExponent) return null;
  return { digits: BigInt(sign + digits), power: Number(exponent) - fraction.length };
}

/**
 * @param {{digits: bigint, power: number}[]} numbers - each is digits·base^power
 * @param {bigint} base
 * @returns {Exact}
 */
export function overOneDenominator(numbers, base) {
  const lowest = numbers.reduce((least, n) => Math.min(least, n.power), 0);
  return {
    numerators: numbers.map((n) => n.digits * base ** BigInt(n.power - lowest)),
    denominator: base ** BigInt(-lowest),
  };
}

/** @param {Iterable<number>} floats - all finite */
export function fromFloats(floats) {
  const dyadics = Array.from(floats, (value) => {
    let power = 0;
    for (; !Number.isInteger(value); power -= 16) value *= 2 ** 16;
    return { digits: BigInt(value), power };
  });
  return overOneDenominator(dyadics, 2n);
}

/** @param {bigint} n */
export const magnitude = (n) => (n < 0n ? -n : n);

/**
 * Returns the float nearest to a fraction.
 * @param {bigint} numerator
 * @param {bigint} denominator - positive
 */
export function toFloat(numerator, denominator) {
  const size = magnitude(numerator);
  if (size === 0n) return 0;
  // Keep 64 bits, and set the lowest if anything is cut off, so that it rounds once.
  const shift = 64 + denominator.toString(2).length - size.toString(2).length;
  const [top, bottom] = shift > 0 ? [size << BigInt(shift), denominator] : [size, denominator << BigInt(-shift)];
  const quotient = Number((top / bottom) | (top % bottom ? 1n : 0n));
  const half = Math.trunc(shift / 2); // 2 ** shift alone could overflow
  return (numerator < 0n ? -quotient : quotient) * 2 ** -half * 2 ** (half - shift);
}
