// Mouse, touch and keyboard on the picture.

import { summaryOf } from "./display.js";
import { measures } from "./measures.js";
import { clamp } from "./rounding.js";
import { afresh, withNode, withZoom } from "./state.js";
import { remarkOf } from "./tree.js";

/** @import { Address } from "./address.js" */
/** @import { MapCamera } from "./cameras.js" */
/** @import { Place } from "./pen.js" */
/** @import { Picture } from "./picture.js" */
/** @import { State } from "./state.js" */

// A press that moves fewer pixels is a click, or a tap.
const clickSlack = 4;
const tapSlack = 12;

const degreesPerPixel = 0.4;

/** @type {Record<string, number[] | undefined>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {Record<string, number | undefined>} */
const zoomKeys = { "+": 2, "=": 2, "-": 0.5 };

/** @type {(state: State, dx: number, dy: number) => State} */
function withTurn(state, dx, dy) {
  const [azimuth, elevation] = [state.angles[0] - dx * degreesPerPixel, state.angles[1] + dy * degreesPerPixel].map(Math.round);
  return { ...state, angles: [((azimuth % 360) + 360) % 360, clamp(elevation, 5, 85)] };
}

/** @param {Place[]} places - of one or two pointers */
function gripOf([first, second = first]) {
  return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread: Math.hypot(first.x - second.x, first.y - second.y) };
}

/**
 * @param {Picture} picture
 * @param {Address} address
 */
export function listenToPointers(picture, address) {
  const { canvas } = picture;
  /** @type {Map<number, Place>} */
  const pressed = new Map();
  /** @type {{state: State, grip: ReturnType<typeof gripOf>, map?: MapCamera} | undefined} */
  let start; // a drag is measured from here, so that rounding does not add up
  let dragged = false;
  /** @param {MouseEvent} event */
  const placeOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const regrip = () => (start = pressed.size > 0 ? { state: address.state, grip: gripOf([...pressed.values()]), map: picture.map } : undefined);
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pressed.set(event.pointerId, placeOf(event));
    canvas.setPointerCapture(event.pointerId);
    dragged = pressed.size > 1;
    regrip();
  };
  canvas.onpointermove = (event) => {
    if (!start || !pressed.has(event.pointerId)) {
      const leaf = picture.leafAt(placeOf(event));
      canvas.title = leaf > 0 ? `${summaryOf(leaf, measures[address.state.measure].output ?? 0)}\n${remarkOf(leaf)}`.trim() : "";
      return;
    }
    pressed.set(event.pointerId, placeOf(event));
    const [{ state, grip, map }, now] = [start, gripOf([...pressed.values()])];
    const [dx, dy] = [now.x - grip.x, now.y - grip.y];
    const touches = event.pointerType === "touch";
    // One finger that sets off up or down is about to scroll the page.
    dragged ||= touches ? Math.abs(dx) >= Math.max(tapSlack, Math.abs(dy)) : Math.hypot(dx, dy) >= clickSlack;
    if (!dragged) return;
    const factor = now.spread / grip.spread || 1;
    if (map) address.go(withZoom(state, factor, map.unproject(grip), map.unproject(now)), "drag");
    else address.go(withTurn(withZoom(state, factor, { u: 0.5, v: 0.5 }), dx, dy), "drag");
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pressed.delete(event.pointerId)) return;
    regrip();
    if (dragged || event.type === "pointercancel") return;
    picture.dropCursor();
    address.go(withNode(address.state, picture.leafAt(placeOf(event))));
  };
  // Two fingers belong to the picture, also when they move up or down.
  canvas.addEventListener("touchmove", (event) => pressed.size > 1 && event.cancelable && event.preventDefault(), { passive: false });
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page; a touchpad's pinch comes with Ctrl
    event.preventDefault();
    const factor = Math.exp(clamp(-event.deltaY / 100, -0.25, 0.25));
    address.go(withZoom(address.state, factor, picture.map?.unproject(placeOf(event)) ?? picture.focus), "wheel");
  };
}

/**
 * Moves the cursor and picks what is under it. At the edge, the map moves instead.
 * @param {Picture} picture
 * @param {Address} address
 * @param {number[]} step - in pixels
 */
function moveCursor(picture, address, [dx, dy]) {
  const from = picture.map?.project(picture.cursor ?? picture.focus);
  const wanted = from && picture.map?.unproject({ x: from.x + dx, y: from.y + dy });
  if (!wanted) return address.go(withTurn(address.state, dx, dy), "keys");
  const edge = 0.004;
  const cursor = (picture.cursor = { u: clamp(wanted.u, edge, 1 - edge), v: clamp(wanted.v, edge, 1 - edge) });
  if (cursor.u !== wanted.u || cursor.v !== wanted.v) address.go(withZoom(address.state, 1, wanted, cursor), "keys");
  address.go(withNode(address.state, picture.leafAt(picture.map?.project(cursor) ?? from)), "keys");
}

/**
 * @param {Picture} picture
 * @param {Address} address
 */
export function listenToKeys(picture, address) {
  picture.canvas.onkeydown = (event) => {
    const [arrow, factor] = [arrows[event.key], zoomKeys[event.key]];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow) moveCursor(picture, address, arrow.map((step) => step * (event.shiftKey ? 2 : 12)));
    else if (factor) address.go(withZoom(address.state, factor, picture.cursor ?? picture.focus), "keys");
    else if (event.key === "0") address.restart(afresh(address.state));
    else return;
    event.preventDefault();
  };
  picture.canvas.onblur = () => picture.dropCursor();
}
