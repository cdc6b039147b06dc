// The two ways of looking at a scene: the map from above, and the surface.

import { axisRoom, drawAxis, ticksOf, widestOf } from "./axis.js";
import { drawGround, strokeLine } from "./pen.js";
import { square } from "./shape.js";

/** @import { Scale } from "./axis.js" */
/** @import { Pen, Place, Theme } from "./pen.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Vertex } from "./shape.js" */

/**
 * Returns the room for an upright axis, in coarse steps so that the picture seldom jumps.
 * @param {Pen} pen
 * @param {Scale | undefined} scale
 * @param {number} height
 */
const roomBeside = (pen, scale, height) => (scale ? axisRoom + 12 * Math.ceil(widestOf(ticksOf(pen, scale, 0, height)) / 12) : 0);

export class MapCamera {
  /**
   * @param {Pen} pen
   * @param {Scene} scene
   */
  constructor(pen, scene) {
    const { clientWidth, clientHeight } = pen.canvas;
    // Room around the window for the dots and lines of a discrete domain.
    this.margin = scene.isCurve || scene.pieces.some((piece) => piece.shape.length < 3) ? 0.04 : 0;
    this.scales = [...scene.axes, ...(scene.isCurve ? [scene.scale] : [])].map(({ range: [lower, upper], ...rest }) => {
      const pad = this.margin * (upper - lower);
      return { ...rest, range: [lower - pad, upper + pad] };
    });
    const [top, height] = [10, clientHeight - 10 - axisRoom - 12];
    const right = Math.max(16, 8 * Math.ceil(widestOf(ticksOf(pen, this.scales[0], clientWidth / 2, 0)) / 16) + 4);
    const left = Math.max(right, roomBeside(pen, this.scales[1], height));
    this.frame = { x: left, y: top, width: clientWidth - left - right, height };
  }

  /** @param {Vertex} p */
  project({ u, v }) {
    const { frame, margin } = this;
    /** @param {number} t */
    const share = (t) => (t + margin) / (1 + 2 * margin);
    return { x: frame.x + frame.width * share(u), y: frame.y + frame.height * (1 - share(v)), depth: 0 };
  }

  /** @param {Place} place */
  unproject({ x, y }) {
    const [origin, far] = [this.project({ u: 0, v: 0 }), this.project({ u: 1, v: 1 })];
    return { u: (x - origin.x) / (far.x - origin.x), v: (y - origin.y) / (far.y - origin.y) };
  }

  /**
   * Draws the axes and the ground.
   * @param {Pen} pen
   * @param {Theme} theme
   * @param {boolean} hatched
   */
  drawFrame(pen, theme, hatched) {
    const { x, y, width, height } = this.frame;
    const [origin, ends] = [{ x, y: y + height }, [{ x: x + width, y: y + height }, { x, y }]];
    drawGround(pen, square(0).map((p) => this.project(p)), theme, hatched);
    this.scales.forEach((scale, axis) => drawAxis(pen, scale, [origin, ends[axis]], { x: x + 1, y: y + 1 }, theme.ink));
  }
}

// The height of the surface's box, as a share of the side of its floor.
const boxHeight = 0.75;

export class SurfaceCamera {
  /**
   * Stretches the box to fill the canvas, but for the room that the axes take.
   * @param {Pen} pen
   * @param {Scene} scene
   * @param {number[]} angles
   */
  constructor(pen, scene, angles) {
    const { clientWidth, clientHeight } = pen.canvas;
    const [azimuth, elevation] = angles.map((degrees) => (degrees * Math.PI) / 180);
    this.turn = { cos: Math.cos(azimuth), sin: Math.sin(azimuth) };
    this.tilt = { cos: Math.cos(elevation), sin: Math.sin(elevation) };
    this.scene = scene;
    const diagonal = Math.abs(this.turn.cos) + Math.abs(this.turn.sin);
    const floorRoom = Math.max(...scene.axes.map((scale) => roomBeside(pen, scale, clientHeight / 2)));
    // The steeper a side of the floor looks, the more its labels stand beside the box.
    const steepness = Math.abs(Math.cos(2 * azimuth));
    const right = floorRoom * (0.5 + steepness / 2);
    const left = Math.max(right, roomBeside(pen, scene.scale, clientHeight / 3), roomBeside(pen, scene.scale, clientHeight / 1.5));
    const [width, height] = [clientWidth - left - right, clientHeight - 10 - axisRoom - 14];
    this.center = { x: left + width / 2, y: 10 + height / 2 };
    const [across, up] = [width / diagonal, height / (boxHeight * this.tilt.cos + diagonal * this.tilt.sin)];
    this.size = { across: Math.min(across, 1.3 * up), up: Math.min(up, 1.5 * across) };
  }

  /**
   * @param {Vertex} p
   * @param {number} z - from 0 to 1
   */
  project({ u, v }, z) {
    const { turn, tilt, center, size } = this;
    const across = (u - 0.5) * turn.cos + (v - 0.5) * turn.sin;
    const away = (v - 0.5) * turn.cos - (u - 0.5) * turn.sin;
    const up = boxHeight * (z - 0.5);
    return { x: center.x + size.across * across, y: center.y - size.up * (up * tilt.cos + away * tilt.sin), depth: away * tilt.cos - up * tilt.sin };
  }

  /**
   * Draws the floor, the far edges of the box and the axes.
   * @param {Pen} pen
   * @param {Theme} theme
   * @param {boolean} hatched
   */
  drawFrame(pen, theme, hatched) {
    const [floor, ceiling] = [0, 1].map((z) => square(0).map((p) => this.project(p, z)));
    const center = this.project({ u: 0.5, v: 0.5 }, 0);
    /** @param {(i: number) => number} score */
    const best = (score) => [0, 1, 2, 3].reduce((a, b) => (score(b) > score(a) ? b : a));
    const [near, left] = [best((i) => -floor[i].depth), best((i) => -floor[i].x - 1e-6 * floor[i].y)];
    const far = [1, 2, 3].map((i) => (near + i) % 4);
    drawGround(pen, floor, theme, hatched);
    for (const i of far) strokeLine(pen, [floor[i], ceiling[i]], theme.faint, 0.5);
    strokeLine(pen, far.map((i) => ceiling[i]), theme.faint, 0.5);
    const sides = [near < 2 ? [0, 1] : [3, 2], near % 3 ? [1, 2] : [0, 3]];
    /** @type {DOMRect[]} */
    const taken = [];
    drawAxis(pen, this.scene.scale, [floor[left], ceiling[left]], center, theme.ink, taken);
    this.scene.axes.forEach((scale, axis) => drawAxis(pen, scale, sides[axis].map((i) => floor[i]), center, theme.ink, taken));
  }
}
