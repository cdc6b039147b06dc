// Links the tree, the picture and the panels.

import { answerAt } from "./answer.js";
import { showControls } from "./controls.js";
import { data, hasActions } from "./data.js";
import { byId, element } from "./dom.js";
import { overOneDenominator, parseDecimal, toFloat } from "./exact.js";
import { listenToKeys, listenToPointer } from "./gestures.js";
import { pointOf } from "./locate.js";
import { Outline } from "./outline.js";
import { showAnswer, showFacts, showLegend, showSelection } from "./panels.js";
import { inputTitle } from "./display.js";
import { Picture } from "./picture.js";
import { sliceOf } from "./slice.js";
import { contains } from "./tree.js";

const cutting = {
  axes: data.axes,
  ranges: data.inputs.map((input) => [input.lower, input.upper]),
  values: data.inputs.map((input) => input.value),
};
const picture = new Picture();
const outline = new Outline((node) => {
  moveSliceTo(node);
  selectNode(node);
  picture.showChosen();
});
const outputMenu = byId("output", HTMLSelectElement);
const pointFields = data.inputs.map((input, i) => element("input", { type: "text", id: `point-${i}`, value: `${input.value}` }));
/** @type {number[] | undefined} */
let typedPoint;

/** @param {number} node */
function selectNode(node) {
  picture.selected = node;
  picture.redraw(false);
  outline.show(node);
  showSelection(node, picture.pieces);
}

function placeMarker() {
  const { axes, ranges, values } = cutting;
  const point = typedPoint ?? [];
  const [u, v = 0.5] = axes.map((i) => (point[i] - ranges[i][0]) / (ranges[i][1] - ranges[i][0]));
  picture.marker = typedPoint?.every((value, i) => axes.includes(i) || value === values[i]) ? { u, v } : undefined;
}

function showSlice() {
  placeMarker();
  picture.show(cutting, sliceOf(cutting), outputMenu.selectedIndex);
  showLegend(picture);
  showSelection(picture.selected, picture.pieces);
}

/** @param {number[]} values */
function setSliders(values) {
  cutting.values = values;
  showControls(cutting, showSlice);
  showSlice();
}

/**
 * Moves the sliders to a node that the slice misses, where that can be done.
 * @param {number} node
 */
function moveSliceTo(node) {
  /** @param {{pieces: {leaf: number}[]}} slice */
  const meets = ({ pieces }) => pieces.some((piece) => contains(node, piece.leaf));
  if (data.inputs.length === cutting.axes.length || meets(picture)) return;
  const point = pointOf(node, cutting.ranges);
  const candidates = [4, 8, 17].map((digits) => point.map((value) => Number(value.toPrecision(digits))));
  const values = candidates.find((rounded) => meets(sliceOf({ ...cutting, values: rounded })));
  if (values) setSliders(values);
}

/** @param {Event} event */
function explainPoint(event) {
  event.preventDefault();
  const decimals = pointFields.flatMap((field) => {
    const decimal = parseDecimal(field.value);
    field.ariaInvalid = `${!decimal}`;
    return decimal ?? [];
  });
  if (decimals.length < pointFields.length) {
    byId("answer").replaceChildren(element("p", { className: "outside" }, "Give each input as a decimal, such as -0.5 or 1e-3."));
    return;
  }
  const point = overOneDenominator(decimals, 10n);
  const answer = answerAt(point);
  showAnswer(answer);
  typedPoint = point.numerators.map((numerator) => toFloat(numerator, point.denominator));
  const moved = typedPoint.some((value, i) => !cutting.axes.includes(i) && value !== cutting.values[i]);
  if (moved && typedPoint.every(Number.isFinite)) setSliders([...typedPoint]);
  placeMarker();
  selectNode(answer.place === "outside" && !data.simplified ? 0 : answer.node);
  picture.showChosen();
}

/** @param {boolean} surface */
function chooseView(surface) {
  for (const id of ["zoom-in", "zoom-out"]) byId(id).hidden = surface;
  byId("map-help").hidden = surface;
  byId("surface-help").hidden = !surface;
  picture.use(surface ? picture.surface : picture.map);
}

outputMenu.append(...(hasActions ? ["action"] : data.outputs).map((name) => element("option", {}, name)));
outputMenu.hidden = outputMenu.length === 1;
outputMenu.onchange = showSlice;
byId("point-fields").append(...pointFields.flatMap((field, i) => [element("label", { htmlFor: field.id }, inputTitle(i)), field]));
byId("point").onsubmit = explainPoint;
byId("view-map").onchange = () => chooseView(false);
byId("view-surface").onchange = () => chooseView(true);
listenToPointer(picture, selectNode);
listenToKeys(picture, selectNode);
showFacts();
setSliders(cutting.values);
selectNode(0);
