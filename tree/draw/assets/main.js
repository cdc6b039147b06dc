// Every control changes the one state, and every part of the page is drawn from it.

import { Address } from "./address.js";
import { makeControls } from "./controls.js";
import { byId } from "./dom.js";
import { listenToKeys, listenToPointers } from "./gestures.js";
import { Outline } from "./outline.js";
import { showFacts, showLegend, showSelection } from "./panels.js";
import { Picture } from "./picture.js";
import { makePointForm } from "./point.js";
import { Scene } from "./scene.js";
import { afresh, firstState, withNode, withNodeInView, withZoom } from "./state.js";

/** @import { State } from "./state.js" */

let shownScene = new Scene(firstState);
const address = new Address(showState);
const picture = new Picture(firstState, shownScene);
const outline = new Outline((node, gesture) => address.go(withNodeInView(address.state, node), gesture));
const showControls = makeControls(address);
const showPoint = makePointForm(address);

/**
 * @param {State} state
 * @param {boolean} dropDrafts
 */
function showState(state, dropDrafts) {
  const moved = shownScene.key !== Scene.keyOf(state);
  if (moved) shownScene = new Scene(state);
  if (moved || dropDrafts) showLegend(shownScene);
  if (dropDrafts) picture.dropCursor();
  byId("view-map").ariaPressed = `${!state.surface}`;
  byId("view-surface").ariaPressed = `${state.surface}`;
  showControls(state);
  showPoint(state, dropDrafts);
  showSelection(state.node, shownScene);
  outline.show(state.node, shownScene.measure.output ?? 0);
  picture.show(state, shownScene);
}

/** @param {number} factor */
const zoomToFocus = (factor) => address.go(withZoom(address.state, factor, picture.focus, { u: 0.5, v: 0.5 }));

function clearSelection() {
  picture.dropCursor();
  address.go(withNode(address.state, 0));
}

byId("view-map").onclick = () => address.go({ ...address.state, surface: false });
byId("view-surface").onclick = () => address.go({ ...address.state, surface: true });
byId("zoom-in").onclick = () => zoomToFocus(2);
byId("zoom-out").onclick = () => zoomToFocus(0.5);
byId("reset").onclick = () => address.restart(afresh(address.state));
byId("clear").onclick = clearSelection;
addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && clearSelection());
listenToPointers(picture, address);
listenToKeys(picture, address);
showFacts();
address.read();
