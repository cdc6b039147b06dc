// Pointer and keyboard on the picture.

import { clamp } from "./cameras.js";
import { byId } from "./dom.js";
import { summaryOf } from "./display.js";
import { centerOf } from "./shape.js";

/** @import { Picture } from "./picture.js" */

// A press that moves fewer pixels is a click.
const clickSlack = 4;

/** @type {Record<string, number[] | undefined>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @param {Picture} picture
 * @param {(node: number) => void} select
 */
export function listenToPointer(picture, select) {
  const { canvas, map } = picture;
  /** @param {MouseEvent} event */
  const placeOf = (event) => ({ x: event.offsetX, y: event.offsetY });
  let [last, travelled] = [{ x: 0, y: 0 }, 0];
  canvas.onpointerdown = (event) => {
    [last, travelled] = [placeOf(event), 0];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const place = placeOf(event);
    if (canvas.hasPointerCapture(event.pointerId)) {
      travelled += Math.hypot(place.x - last.x, place.y - last.y);
      picture.camera.drag(place.x - last.x, place.y - last.y);
      picture.redraw(true);
    }
    last = place;
    const leaf = picture.raster.leafAt(place);
    canvas.title = leaf < 0 ? "" : summaryOf(leaf);
  };
  canvas.onclick = (event) => {
    picture.cursor = undefined;
    if (travelled < clickSlack) select(Math.max(picture.raster.leafAt(placeOf(event)), 0));
  };
  canvas.onwheel = (event) => {
    if (picture.camera !== map || (event.deltaY > 0 && map.view.size === 1)) return; // let the page scroll
    event.preventDefault();
    map.zoom(event.deltaY < 0 ? 1.25 : 0.8, map.unproject(placeOf(event)));
    picture.redraw(true);
  };
  new ResizeObserver(() => picture.redraw(true)).observe(canvas);
}

/**
 * @param {Picture} picture
 * @param {(node: number) => void} select
 */
export function listenToKeys(picture, select) {
  const { canvas, map } = picture;
  const middle = () => ({ x: map.frame.x + map.frame.width / 2, y: map.frame.y + map.frame.height / 2 });
  /** @param {number} factor - or 0 to start afresh */
  const zoom = (factor) => {
    const chosen = picture.chosenPiece();
    if (factor === 0) picture.camera.reset();
    else map.zoom(factor, chosen ? centerOf(chosen.shape) : map.unproject(middle()));
    picture.cursor = undefined;
    picture.redraw(true);
  };
  /** @type {(dx: number, dy: number) => void} */
  const moveCursor = (dx, dy) => {
    const { frame } = map;
    const from = picture.cursor ?? middle();
    const x = clamp(from.x + dx, frame.x + 1, frame.x + frame.width - 1);
    const y = clamp(from.y + dy, frame.y + 1, frame.y + frame.height - 1);
    map.drag(x - from.x - dx, y - from.y - dy); // at the edge, the map moves instead
    picture.cursor = { x, y };
    select(Math.max(picture.raster.leafAt({ x, y }), 0));
  };
  /** @type {Record<string, number | undefined>} */
  const zooms = { "+": 2, "=": 2, "-": 0.5, 0: 0 };
  canvas.onkeydown = (event) => {
    const [arrow, factor] = [arrows[event.key], zooms[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey || (!arrow && factor === undefined)) return;
    event.preventDefault();
    if (!arrow) return zoom(factor ?? 0);
    const [dx, dy] = arrow.map((step) => step * (event.shiftKey ? 2 : 12));
    if (picture.camera === map) moveCursor(dx, dy);
    else picture.surface.drag(dx, dy);
    picture.redraw(true);
  };
  byId("zoom-in").onclick = () => zoom(2);
  byId("zoom-out").onclick = () => zoom(0.5);
  byId("reset").onclick = () => zoom(0);
}
