// Short numbers for controls and axes.

/** @type {(value: number, lower: number, upper: number) => number} */
export const clamp = (value, lower, upper) => Math.min(Math.max(value, lower), upper);

/**
 * Rounds to the greatest power of ten that is at most the precision, or not at all if that is 0.
 * @param {number} value
 * @param {number} precision
 */
export function roundedTo(value, precision) {
  const power = Math.floor(Math.log10(precision));
  const count = Math.round(value / 10 ** power);
  return Number.isSafeInteger(count) ? Number(`${count}e${power}`) : value;
}

/**
 * Returns the least of 1, 2 or 5 times a power of ten that is at least the size.
 * @param {number} size - positive
 */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => factor * power >= size * (1 - 1e-6)) ?? 10);
}
