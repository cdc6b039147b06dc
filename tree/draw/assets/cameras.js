// The two ways of looking at a slice: the map from above, and the surface.

import { drawAxis, drawGround, strokeLine } from "./pen.js";
import { square } from "./shape.js";

/** @import { Pen, Place, Scale } from "./pen.js" */
/** @import { Vertex } from "./shape.js" */

/** @type {(value: number, lower: number, upper: number) => number} */
export const clamp = (value, lower, upper) => Math.min(Math.max(value, lower), upper);

export class MapCamera {
  width = 0;
  height = 0;
  /** The part of the window in view. */
  view = { u: 0, v: 0, size: 1 };
  /** Room around the window for the dots of a discrete domain. */
  margin = 0;

  get frame() {
    return { x: 84, y: 12, width: this.width - 104, height: this.height - 66 };
  }

  /** @param {Vertex} p */
  project({ u, v }) {
    const { frame, view, margin } = this;
    /** @param {number} t */
    const share = (t) => (t / view.size + margin) / (1 + 2 * margin);
    return { x: frame.x + frame.width * share(u - view.u), y: frame.y + frame.height * (1 - share(v - view.v)), depth: 0 };
  }

  /** @param {Place} place */
  unproject({ x, y }) {
    const [origin, far] = [this.project({ u: 0, v: 0 }), this.project({ u: 1, v: 1 })];
    return { u: (x - origin.x) / (far.x - origin.x), v: (y - origin.y) / (far.y - origin.y) };
  }

  /**
   * @param {number} factor
   * @param {Vertex} around - stays where it is
   */
  zoom(factor, around) {
    const { u, v, size } = this.view;
    const next = clamp(size / factor, 1e-6, 1);
    this.view = { u: around.u - ((around.u - u) * next) / size, v: around.v - ((around.v - v) * next) / size, size: next };
    this.drag(0, 0);
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  drag(dx, dy) {
    const { frame, view } = this;
    view.u = clamp(view.u - (dx / frame.width) * view.size, 0, 1 - view.size);
    view.v = clamp(view.v + (dy / frame.height) * view.size, 0, 1 - view.size);
  }

  /** @param {Vertex} p - comes to the middle, unless it is in view */
  bringIntoView(p) {
    const { u, v, size } = this.view;
    if (Math.min(p.u - u, p.v - v) >= 0 && Math.max(p.u - u, p.v - v) <= size) return false;
    this.view = { u: p.u - size / 2, v: p.v - size / 2, size };
    this.drag(0, 0);
    return true;
  }

  reset() {
    this.view = { u: 0, v: 0, size: 1 };
  }

  /**
   * Draws the axes and the ground, and keeps later drawing in the frame.
   * @param {Pen} pen
   * @param {(Scale | undefined)[]} scales
   * @param {boolean} hatched
   */
  drawFrame(pen, [across, up], hatched) {
    const { x, y, width, height } = this.frame;
    const [origin, right, top] = [{ x, y: y + height }, { x: x + width, y: y + height }, { x, y }];
    /** @type {(scale: Scale | undefined, end: Place, along: "u" | "v") => void} */
    const draw = (scale, end, along) => {
      if (!scale) return;
      const [lower, upper] = scale.range;
      const range = [origin, end].map((place) => lower + (upper - lower) * this.unproject(place)[along]);
      drawAxis(pen, { ...scale, range }, origin, end, { x: x + 1, y: y + 1 });
    };
    draw(across, right, "u");
    draw(up, top, "v");
    pen.beginPath();
    pen.rect(x, y, width, height);
    pen.clip();
    drawGround(pen, square(0).map((p) => this.project(p)), hatched);
  }
}

const startingAngles = { azimuth: 0.55, elevation: 0.5 };

export class SurfaceCamera {
  width = 0;
  height = 0;
  angles = { ...startingAngles };

  /**
   * @param {Vertex} p
   * @param {number} z - from 0 to 1
   */
  project({ u, v }, z) {
    const { azimuth, elevation } = this.angles;
    const across = (u - 0.5) * Math.cos(azimuth) + (v - 0.5) * Math.sin(azimuth);
    const away = (v - 0.5) * Math.cos(azimuth) - (u - 0.5) * Math.sin(azimuth);
    const up = 0.62 * (z - 0.5);
    const size = Math.min((this.width - 150) / 1.42, (this.height - 70) / 1.3);
    return {
      x: this.width / 2 + 20 + size * across,
      y: this.height / 2 - 20 - size * (up * Math.cos(elevation) + away * Math.sin(elevation)),
      depth: away * Math.cos(elevation) - up * Math.sin(elevation),
    };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  drag(dx, dy) {
    this.angles.azimuth -= dx / 150;
    this.angles.elevation = clamp(this.angles.elevation + dy / 150, 0.05, 1.5);
  }

  reset() {
    this.angles = { ...startingAngles };
  }

  /**
   * Draws the floor, the far edges of the box and the axes.
   * @param {Pen} pen
   * @param {(Scale | undefined)[]} scales
   * @param {boolean} hatched
   */
  drawFrame(pen, [across, along, up], hatched) {
    const [floor, ceiling] = [0, 1].map((z) => square(0).map((p) => this.project(p, z)));
    const center = this.project({ u: 0.5, v: 0.5 }, 0);
    /** @param {(i: number) => number} score */
    const best = (score) => [0, 1, 2, 3].reduce((a, b) => (score(b) > score(a) ? b : a));
    const [near, left] = [best((i) => -floor[i].depth), best((i) => -floor[i].x)];
    const far = [1, 2, 3].map((i) => (near + i) % 4);
    drawGround(pen, floor, hatched);
    for (const i of far) strokeLine(pen, [floor[i], ceiling[i]], "#ccc");
    strokeLine(pen, far.map((i) => ceiling[i]), "#ccc");
    if (across) drawAxis(pen, across, floor[near < 2 ? 0 : 3], floor[near < 2 ? 1 : 2], center);
    if (along) drawAxis(pen, along, floor[near % 3 ? 1 : 0], floor[near % 3 ? 2 : 3], center);
    if (up) drawAxis(pen, up, floor[left], ceiling[left], center);
  }
}
