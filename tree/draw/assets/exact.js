// Arithmetic without rounding, on vectors of fractions with one denominator.

/**
 * @typedef {[bigint, bigint]} Fraction - a numerator and a positive denominator
 * @typedef {{numerators: bigint[], denominator: bigint}} Exact
 */

/**
 * @param {Fraction[]} fractions
 * @returns {Exact}
 */
export function overOneDenominator(fractions) {
  const denominator = fractions.reduce((common, [, own]) => (common % own === 0n ? common : own % common === 0n ? own : common * own), 1n);
  return { numerators: fractions.map(([numerator, own]) => numerator * (denominator / own)), denominator };
}

/** @param {Iterable<number>} floats - all finite */
export function fromFloats(floats) {
  /** @type {(value: number) => Fraction} */
  const dyadic = (value) => {
    let denominator = 1n;
    for (; !Number.isInteger(value); denominator <<= 16n) value *= 2 ** 16;
    return [BigInt(value), denominator];
  };
  return overOneDenominator(Array.from(floats, dyadic));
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
