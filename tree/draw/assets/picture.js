// The canvas that shows the map or the surface.

import { clamp, MapCamera, SurfaceCamera } from "./cameras.js";
import { data, finishOne, hasActions } from "./data.js";
import { byId } from "./dom.js";
import { strokeLine, strokeRing } from "./pen.js";
import { inputTitle } from "./display.js";
import { density, Raster, thickened } from "./raster.js";
import { areaOf, centerOf, covers } from "./shape.js";
import { flatParts, heightAt, rangeOf } from "./slice.js";
import { contains } from "./tree.js";

/** @import { Pen, Place, Scale } from "./pen.js" */
/** @import { Shape, Vertex } from "./shape.js" */
/** @import { Cutting, Piece, Slice } from "./slice.js" */

// A selection of fewer pixels gets a ring around it.
const hardToSee = 150;

export class Picture {
  canvas = byId("picture", HTMLCanvasElement);
  map = new MapCamera();
  surface = new SurfaceCamera();
  /** @type {MapCamera | SurfaceCamera} */
  camera = this.map;
  raster = new Raster(1, 1);
  /** @type {Piece[]} */
  pieces = [];
  /** @type {Shape[]} */
  inside = [];
  /** @type {(Scale | undefined)[]} */
  axes = [];
  /** @type {Scale} */
  scale = { name: "", range: [0, 1] };
  excludes = false;
  output = 0;
  selected = 0;
  /** @type {Vertex | undefined} where the typed point lies */
  marker;
  /** @type {Place | undefined} where the arrow keys point */
  cursor;
  /** @type {{piece: Piece, part: Shape}[] | undefined} */
  #facets;
  #painted = false;
  #scheduled = false;

  /**
   * @param {Cutting} cutting
   * @param {Slice} slice
   * @param {number} output
   */
  show({ axes, ranges }, { inside, pieces }, output) {
    const [least, greatest] = pieces.length > 0 ? rangeOf(pieces, 0, output) : [0, 0];
    const pad = greatest - least > 1e-9 * Math.abs(least) ? 0 : Math.max(Math.abs(least) / 10, 0.5);
    this.scale = hasActions
      ? { name: "action", range: [-0.5, data.actions.length - 0.5], labels: data.actions }
      : { name: data.outputs[output], range: [least - pad, greatest + pad] };
    this.axes = axes.map((i) => ({ name: inputTitle(i), range: ranges[i] }));
    this.inside = inside;
    this.excludes = inside.reduce((sum, shape) => sum + areaOf(shape), 0) < 1 - 1e-5;
    this.pieces = pieces;
    this.output = output;
    this.map.margin = pieces.some((piece) => piece.shape.length < 3) || this.#showsCurve() ? 0.04 : 0;
    this.use(this.camera);
  }

  /** @param {MapCamera | SurfaceCamera} camera */
  use(camera) {
    this.camera = camera;
    this.#facets = undefined;
    this.redraw(true);
  }

  /** @param {boolean} moved - whether more than the highlights changed */
  redraw(moved) {
    this.#painted &&= !moved;
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      const pen = this.canvas.getContext("2d");
      if (!pen || this.canvas.clientWidth === 0) return;
      if (!this.#painted) this.#paintPieces();
      this.#painted = true;
      this.#draw(pen);
    });
  }

  /** Returns one piece of the selected node, unless that is the whole tree. */
  chosenPiece() {
    return this.selected > 0 ? this.pieces.find((piece) => contains(this.selected, piece.leaf)) : undefined;
  }

  /** Moves a zoomed map to the selected node. */
  showChosen() {
    const chosen = this.chosenPiece();
    if (chosen && this.map.bringIntoView(centerOf(chosen.shape))) this.redraw(true);
  }

  #showsCurve() {
    return this.axes.length === 1 && !hasActions;
  }

  /**
   * Returns where a height lies on the scale, from 0 to 1.
   * @param {number} height
   */
  #share(height) {
    const { range } = this.scale;
    return clamp((finishOne(height, this.output) - range[0]) / (range[1] - range[0]), 0, 1) || 0;
  }

  /**
   * @param {Piece} piece
   * @param {Vertex} p
   */
  #corner(piece, p) {
    const height = heightAt(piece, p, this.output);
    const { x, y, depth } = this.camera.project(p, this.#share(height));
    return { x, y, depth, height };
  }

  #paintPieces() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (this.raster.image.width !== width * density || this.raster.image.height !== height * density) {
      this.raster = new Raster(width, height);
      Object.assign(this.canvas, { width: width * density, height: height * density });
    }
    for (const camera of [this.map, this.surface]) Object.assign(camera, { width, height });
    const finished = this.camera === this.surface;
    this.#facets ??= this.pieces.flatMap((piece) => flatParts(piece, finished).map((part) => ({ piece, part })));
    const tones = data.colors.length;
    /** @param {number} height */
    const toneOf = (height) => Math.min(Math.floor(this.#share(height) * tones), tones - 1);
    this.raster.clear();
    for (const { piece, part } of this.#facets) {
      this.raster.fill(thickened(part.map((p) => this.#corner(piece, p))), piece.leaf, toneOf);
    }
  }

  /** @param {Pen} pen */
  #draw(pen) {
    const { camera, map, pieces } = this;
    const inView = pieces.length * (camera === map ? map.view.size ** 2 : 1);
    const area = this.raster.compose(this.selected, clamp(8 / inView ** 0.35, 0.15, 0.8));
    const [across, along] = this.axes;
    pen.reset();
    pen.scale(density, density);
    camera.drawFrame(pen, [across, camera === map && this.#showsCurve() ? this.scale : along, this.scale], this.excludes);
    if (camera !== map) this.#drawFootprint(pen);
    pen.drawImage(this.raster.canvas, 0, 0, camera.width, camera.height);
    if (camera === map && this.#showsCurve()) this.#drawCurve(pen);
    const chosen = this.chosenPiece();
    if (chosen && area < hardToSee) strokeRing(pen, this.#corner(chosen, centerOf(chosen.shape)), 14);
    if (camera === map && this.marker) this.#drawMarker(pen, this.marker);
    if (camera === map && this.cursor) strokeRing(pen, this.cursor, 7);
  }

  /**
   * Clears the floor's hatching under the surface, so that what stays is excluded.
   * @param {Pen} pen
   */
  #drawFootprint(pen) {
    pen.beginPath();
    for (const shape of this.inside) {
      const places = thickened(shape.map((p) => ({ ...this.surface.project(p, 0), height: 0 })));
      pen.moveTo(places[0].x, places[0].y);
      for (const { x, y } of places) pen.lineTo(x, y);
    }
    pen.fillStyle = "#e9e9e9";
    pen.fill();
  }

  /**
   * @param {Piece} piece
   * @param {number} u
   */
  #onCurve(piece, u) {
    return this.map.project({ u, v: this.#share(heightAt(piece, { u, v: 0 }, this.output)) });
  }

  /**
   * @param {Pen} pen
   * @param {Vertex} marker
   */
  #drawMarker(pen, marker) {
    if (!this.#showsCurve()) return strokeRing(pen, this.map.project(marker), 4);
    const piece = this.pieces.find(({ shape }) => covers(shape, marker));
    if (piece) strokeRing(pen, this.#onCurve(piece, marker.u), 7);
  }

  /** @param {Pen} pen */
  #drawCurve(pen) {
    const lines = this.pieces.flatMap((piece) =>
      flatParts(piece, true).map((part) => {
        const ends = [Math.min, Math.max].map((end) => end(...part.map((p) => p.u)));
        return ends.map((u) => this.#onCurve(piece, u));
      }),
    );
    pen.lineCap = "round";
    for (const line of lines) strokeLine(pen, line, "#fff", 6);
    for (const line of lines) strokeLine(pen, line, "#000", 2.5);
    for (const piece of this.pieces) {
      if (piece.shape.length < 3) strokeRing(pen, this.#onCurve(piece, piece.shape[0].u), 2);
    }
  }
}
