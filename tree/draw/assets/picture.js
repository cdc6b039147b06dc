// The canvas that shows the map or the surface.

import { MapCamera, SurfaceCamera } from "./cameras.js";
import { byId } from "./dom.js";
import { flatParts } from "./measures.js";
import { drawNotice, strokeLine, strokeRing, themeOf } from "./pen.js";
import { density, Raster, thickened } from "./raster.js";
import { clamp } from "./rounding.js";
import { centerOf, covers } from "./shape.js";
import { markerOf } from "./state.js";
import { contains } from "./tree.js";

/** @import { Pen, Place, Theme } from "./pen.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Shape, Vertex } from "./shape.js" */
/** @import { Piece } from "./slice.js" */
/** @import { State } from "./state.js" */

// A selection of fewer pixels gets a ring around it.
const hardToSee = 150;

export class Picture {
  canvas = byId("picture", HTMLCanvasElement);
  /** @type {Vertex | undefined} where the arrow keys point */
  cursor;
  #pen = /** @type {Pen} */ (this.canvas.getContext("2d"));
  #raster = new Raster(1, 1);
  #state;
  #scene;
  /** @type {MapCamera | SurfaceCamera | undefined} with which the raster was painted, unless that is stale */
  #camera;
  /** @type {{piece: Piece, part: Shape}[] | undefined} */
  #facets;

  /**
   * @param {State} state
   * @param {Scene} scene
   */
  constructor(state, scene) {
    this.#state = state;
    this.#scene = scene;
    new ResizeObserver(() => this.#redraw(true)).observe(this.canvas);
    for (const query of ["(prefers-color-scheme: dark)", "(forced-colors: active)"]) {
      matchMedia(query).addEventListener("change", () => this.#redraw(false));
    }
  }

  /**
   * @param {State} state
   * @param {Scene} scene
   */
  show(state, scene) {
    const changed = scene !== this.#scene || state.surface !== this.#state.surface;
    if (changed) this.#facets = undefined;
    this.#redraw(changed || `${state.angles}` !== `${this.#state.angles}`);
    [this.#state, this.#scene] = [state, scene];
  }

  dropCursor() {
    if (this.cursor) this.#redraw(false);
    this.cursor = undefined;
  }

  /**
   * Returns the leaf at a place, or 0.
   * @param {Place} place
   */
  leafAt(place) {
    this.#painted();
    return Math.max(this.#raster.leafAt(place), 0);
  }

  /** Returns the map's camera, or nothing for a surface. */
  get map() {
    const camera = this.#painted();
    return camera instanceof MapCamera ? camera : undefined;
  }

  /** Returns what to zoom in on: the point, the selection or the middle. */
  get focus() {
    const chosen = this.#chosenPiece();
    return markerOf(this.#state) ?? (chosen ? centerOf(chosen.shape) : { u: 0.5, v: 0.5 });
  }

  /** @param {boolean} moved - whether more than the highlights changed */
  #redraw(moved) {
    if (moved) this.#camera = undefined;
    if (this.canvas.ariaBusy === "true") return;
    this.canvas.ariaBusy = "true";
    requestAnimationFrame(() => {
      this.canvas.ariaBusy = "false";
      if (this.canvas.clientWidth > 0) this.#draw(this.#painted());
    });
  }

  #chosenPiece() {
    const { node } = this.#state;
    return node > 0 ? this.#scene.pieces.find((piece) => contains(node, piece.leaf)) : undefined;
  }

  /**
   * @param {MapCamera | SurfaceCamera} camera
   * @param {Piece} piece
   * @param {Vertex} p
   */
  #corner(camera, piece, p) {
    const height = this.#scene.measure.heightAt(piece, p);
    const { x, y, depth } = camera.project(p, this.#scene.shareOf(height));
    return { x, y, depth, height };
  }

  /** Paints the raster if it is stale, and returns its camera. */
  #painted() {
    if (this.#camera) return this.#camera;
    const [scene, { surface, angles }, { clientWidth: width, clientHeight: height }] = [this.#scene, this.#state, this.canvas];
    if (this.#raster.image.width !== width * density || this.#raster.image.height !== height * density) {
      this.#raster = new Raster(width, height);
      Object.assign(this.canvas, { width: width * density, height: height * density });
    }
    const camera = surface ? new SurfaceCamera(this.#pen, scene, angles) : new MapCamera(this.#pen, scene);
    this.#facets ??= scene.pieces.flatMap((piece) => flatParts(scene.measure, piece.shape, surface).map((part) => ({ piece, part })));
    this.#raster.clear();
    const toneOf = scene.toneOf.bind(scene);
    for (const { piece, part } of this.#facets) this.#raster.fill(thickened(part.map((p) => this.#corner(camera, piece, p))), piece.leaf, toneOf);
    return (this.#camera = camera);
  }

  /** @param {MapCamera | SurfaceCamera} camera */
  #draw(camera) {
    const [pen, scene, raster, theme] = [this.#pen, this.#scene, this.#raster, themeOf(this.canvas)];
    const area = raster.compose(scene.colors, this.#state.node, clamp(4 / scene.pieces.length ** 0.35, 0.12, 0.6));
    const { clientWidth: width, clientHeight: height } = this.canvas;
    pen.reset();
    pen.scale(density, density);
    pen.fillStyle = theme.paper;
    pen.fillRect(0, 0, width, height);
    camera.drawFrame(pen, theme, scene.excludes);
    if (camera instanceof SurfaceCamera) this.#drawFootprint(camera, theme);
    pen.drawImage(raster.canvas, 0, 0, width, height);
    if (camera instanceof MapCamera && scene.isCurve) this.#drawCurve(camera);
    const [chosen, marker] = [this.#chosenPiece(), markerOf(this.#state)];
    if (marker) this.#drawMarker(camera, marker);
    else if (chosen && area < hardToSee) strokeRing(pen, this.#corner(camera, chosen, centerOf(chosen.shape)), 14);
    if (camera instanceof MapCamera && this.cursor) strokeRing(pen, camera.project(this.cursor), 8);
    if (scene.pieces.length === 0) drawNotice(pen, "The invariants exclude all of this.", camera.project({ u: 0.5, v: 0.5 }, 0.5), theme);
  }

  /**
   * Clears the floor's hatching under the surface, so that what stays is excluded.
   * @param {SurfaceCamera} camera
   * @param {Theme} theme
   */
  #drawFootprint(camera, theme) {
    const pen = this.#pen;
    pen.beginPath();
    for (const shape of this.#scene.inside) {
      const places = thickened(shape.map((p) => ({ ...camera.project(p, 0), height: 0 })));
      pen.moveTo(places[0].x, places[0].y);
      for (const { x, y } of places) pen.lineTo(x, y);
    }
    pen.fillStyle = `color-mix(in srgb, ${theme.faint} 20%, ${theme.paper})`;
    pen.fill();
  }

  /**
   * @param {MapCamera} camera
   * @param {Piece} piece
   * @param {number} u
   */
  #onCurve(camera, piece, u) {
    return camera.project({ u, v: this.#scene.shareOf(this.#scene.measure.heightAt(piece, { u, v: 0 })) });
  }

  /**
   * Marks the point: on the curve or the surface where it has a height, and else on the ground.
   * @param {MapCamera | SurfaceCamera} camera
   * @param {Vertex} marker
   */
  #drawMarker(camera, marker) {
    const piece = this.#scene.pieces.find(({ leaf, shape }) => leaf === this.#state.node && covers(shape, marker));
    const raised = piece && (camera instanceof MapCamera && this.#scene.isCurve ? this.#onCurve(camera, piece, marker.u) : this.#corner(camera, piece, marker));
    strokeRing(this.#pen, raised ?? camera.project(marker, 0), 5);
  }

  /** @param {MapCamera} camera */
  #drawCurve(camera) {
    const [pen, { pieces, measure }] = [this.#pen, this.#scene];
    const lines = pieces.flatMap((piece) =>
      flatParts(measure, piece.shape, true).map((part) => {
        const ends = [Math.min, Math.max].map((end) => end(...part.map((p) => p.u)));
        return ends.map((u) => this.#onCurve(camera, piece, u));
      }),
    );
    pen.lineCap = "round";
    for (const line of lines) strokeLine(pen, line, "#fff", 6);
    for (const line of lines) strokeLine(pen, line, "#000", 2.5);
    for (const piece of pieces) {
      if (piece.shape.length < 3) strokeRing(pen, this.#onCurve(camera, piece, piece.shape[0].u), 2);
    }
  }
}
