// Paints pieces into pixels. Each pixel remembers its leaf, which gives picking,
// borders and highlights at a cost that does not grow with the tree.

import { contains } from "./tree.js";

/** @typedef {{x: number, y: number, depth: number, height: number}} Corner */

// Pixels per CSS pixel, which also smooths the edges.
export const density = 2;

/**
 * Returns colours as pixels, darkened by a share.
 * @param {string[]} colors
 * @param {number} ink
 */
function paletteOf(colors, ink) {
  const bytes = colors.flatMap((hex) => [...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) * (1 - ink)), 255]);
  return new Uint32Array(Uint8ClampedArray.from(bytes).buffer);
}

/**
 * Returns the first pixel whose centre is not before a coordinate.
 * @param {number} at
 * @param {number} limit
 */
const firstPixel = (at, limit) => Math.min(Math.max(Math.ceil(at * density - 0.5), 0), limit);

export class Raster {
  /**
   * @param {number} width - in CSS pixels, as are all coordinates
   * @param {number} height
   */
  constructor(width, height) {
    this.canvas = new OffscreenCanvas(width * density, height * density);
    this.image = new ImageData(this.canvas.width, this.canvas.height);
    const size = this.image.width * this.image.height;
    this.leaves = new Int32Array(size);
    this.depths = new Float32Array(size);
    this.tones = new Uint16Array(size);
    // Where each row of the polygon in hand starts and ends: x, depth and height.
    this.left = new Float64Array(3 * this.image.height);
    this.right = new Float64Array(3 * this.image.height);
  }

  clear() {
    this.leaves.fill(-1);
    this.depths.fill(Infinity);
  }

  /**
   * @param {Corner[]} corners - of a convex polygon
   * @param {number} leaf
   * @param {(height: number) => number} toneOf - gives an index into the colours
   */
  fill(corners, leaf, toneOf) {
    const { left, right, leaves, depths, tones } = this;
    const { width, height } = this.image;
    let [top, bottom] = [height, 0];
    for (const { y } of corners) {
      top = Math.min(top, firstPixel(y, height));
      bottom = Math.max(bottom, firstPixel(y, height));
    }
    for (let row = top; row < bottom; row++) {
      left[3 * row] = Infinity;
      right[3 * row] = -Infinity;
    }
    for (let i = 0; i < corners.length && top < bottom; i++) this.#trace(corners[i], corners[(i + 1) % corners.length]);
    for (let row = top, k = 3 * top; row < bottom; row++, k += 3) {
      for (let x = firstPixel(left[k], width), last = firstPixel(right[k], width); x < last; x++) {
        const t = ((x + 0.5) / density - left[k]) / (right[k] - left[k]);
        const depth = left[k + 1] + t * (right[k + 1] - left[k + 1]);
        const pixel = row * width + x;
        if (depth > depths[pixel]) continue;
        depths[pixel] = depth;
        leaves[pixel] = leaf;
        tones[pixel] = toneOf(left[k + 2] + t * (right[k + 2] - left[k + 2]));
      }
    }
  }

  /**
   * Widens the rows that an edge crosses.
   * @param {Corner} p
   * @param {Corner} q
   */
  #trace(p, q) {
    const { left, right, image } = this;
    const last = firstPixel(Math.max(p.y, q.y), image.height);
    for (let row = firstPixel(Math.min(p.y, q.y), image.height); row < last; row++) {
      const t = ((row + 0.5) / density - p.y) / (q.y - p.y);
      const k = 3 * row;
      const x = p.x + t * (q.x - p.x);
      const depth = p.depth + t * (q.depth - p.depth);
      const height = p.height + t * (q.height - p.height);
      if (x < left[k]) [left[k], left[k + 1], left[k + 2]] = [x, depth, height];
      if (x > right[k]) [right[k], right[k + 1], right[k + 2]] = [x, depth, height];
    }
  }

  /**
   * Colours the canvas, and returns how many CSS pixels the selected node has. That gets a
   * black and white outline; no region changes its colour, so that the legend holds.
   * @param {string[]} colors
   * @param {number} selected
   * @param {number} ink - how dark borders are, from 0 to 1
   */
  compose(colors, selected, ink) {
    const { leaves, tones } = this;
    const { width } = this.image;
    const pixels = new Uint32Array(this.image.data.buffer).fill(0);
    const [plain, inked, [black, white]] = [paletteOf(colors, 0), paletteOf(colors, ink), paletteOf(["#000000", "#ffffff"], 0)];
    /** @param {number} pixel */
    const chosen = (pixel) => contains(selected, leaves[pixel]);
    /** @type {(pixel: number, distance: number) => boolean} */
    const within = (pixel, distance) => chosen(pixel - distance) && chosen(pixel + distance) && chosen(pixel - distance * width) && chosen(pixel + distance * width);
    let count = 0;
    for (let pixel = 0; pixel < leaves.length - width; pixel++) {
      const leaf = leaves[pixel];
      if (leaf < 0) continue;
      const border = leaves[pixel + 1] !== leaf || leaves[pixel + width] !== leaf || leaves[pixel - 1] < 0 || leaves[pixel - width] < 0;
      pixels[pixel] = (border ? inked : plain)[tones[pixel]];
      if (selected === 0 || !chosen(pixel)) continue;
      count++;
      if (!within(pixel, 7)) pixels[pixel] = within(pixel, 3) ? white : black;
    }
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
    return count / density ** 2;
  }

  /**
   * Returns the leaf at a place, or -1.
   * @param {{x: number, y: number}} place
   */
  leafAt({ x, y }) {
    if (x < 0 || x * density >= this.image.width) return -1;
    return this.leaves[Math.floor(y * density) * this.image.width + Math.floor(x * density)] ?? -1;
  }
}

/**
 * Widens a point or segment into a polygon that can be seen and picked.
 * @param {Corner[]} corners
 */
export function thickened(corners) {
  if (corners.length > 2) return corners;
  const [from, to = from] = corners;
  const radius = corners.length === 1 ? 9 : 3.5;
  const heading = Math.atan2(to.y - from.y, to.x - from.x);
  const turns = corners.length === 1 ? Array.from({ length: 24 }, (_, i) => i / 24) : [0.25, 0.25, 0.75, 0.75];
  return turns.map((turn, i) => {
    const end = i % 3 === 0 ? to : from;
    const angle = heading + 2 * Math.PI * turn;
    return { ...end, x: end.x + radius * Math.cos(angle), y: end.y + radius * Math.sin(angle), depth: end.depth - 0.01 };
  });
}
