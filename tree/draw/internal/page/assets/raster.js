// Paints regions into pixels. Each pixel remembers its leaf, which gives picking,
// borders and highlights at a cost that does not grow with the tree.

import { data } from "./data.js";
import { contains } from "./tree.js";

/** @typedef {{x: number, y: number, depth: number, height: number}} Corner */

// Pixels per CSS pixel, which also smooths the edges.
export const density = 2;

const palette = data.colors.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));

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
    /** @type {(at: number, limit: number) => number} */
    const firstPixel = (at, limit) => Math.min(Math.max(Math.ceil(at * density - 0.5), 0), limit);
    const rows = corners.map((corner) => firstPixel(corner.y, height));
    const [top, bottom] = [Math.min(...rows), Math.max(...rows)];
    for (let row = top; row < bottom; row++) {
      left[3 * row] = Infinity;
      right[3 * row] = -Infinity;
    }
    corners.forEach((p, i) => {
      const j = (i + 1) % corners.length;
      const q = corners[j];
      for (let row = Math.min(rows[i], rows[j]); row < Math.max(rows[i], rows[j]); row++) {
        const t = ((row + 0.5) / density - p.y) / (q.y - p.y);
        const end = [p.x + t * (q.x - p.x), p.depth + t * (q.depth - p.depth), p.height + t * (q.height - p.height)];
        if (end[0] < left[3 * row]) left.set(end, 3 * row);
        if (end[0] > right[3 * row]) right.set(end, 3 * row);
      }
    });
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
   * Colours the canvas, and returns how many CSS pixels the selected node has.
   * @param {number} selected
   * @param {number} ink - how dark borders are, from 0 to 1
   */
  compose(selected, ink) {
    const { leaves, tones } = this;
    const { width, data: bytes } = this.image;
    /** @param {number} pixel */
    const chosen = (pixel) => contains(selected, leaves[pixel]);
    let count = 0;
    for (let pixel = 0; pixel < leaves.length; pixel++) {
      const leaf = leaves[pixel];
      bytes[4 * pixel + 3] = leaf < 0 ? 0 : 255;
      if (leaf < 0) continue;
      let keep = leaves[pixel + 1] === leaf && leaves[pixel + width] === leaf ? 1 : 1 - ink;
      let white = 0;
      if (!chosen(pixel)) {
        keep *= 0.55;
        white = 0.45 * 255;
      } else if (selected > 0) {
        count++;
        if (!(chosen(pixel - 3) && chosen(pixel + 3) && chosen(pixel - 3 * width) && chosen(pixel + 3 * width))) keep = 0;
      }
      const color = palette[tones[pixel]];
      for (let channel = 0; channel < 3; channel++) bytes[4 * pixel + channel] = keep * color[channel] + white;
    }
    this.canvas.getContext("2d")?.putImageData(this.image, 0, 0);
    return count / density ** 2;
  }

  /**
   * Returns the leaf at a place, or -1.
   * @param {{x: number, y: number}} place
   */
  leafAt({ x, y }) {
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
