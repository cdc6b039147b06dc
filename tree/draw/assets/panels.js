// The text around the picture: legend, caption, selection and facts.

import { data, hasActions } from "./data.js";
import { countText, formulaText, numberText, ruleText } from "./display.js";
import { byId, element, swatch, terms } from "./dom.js";
import { measures, rangeOf } from "./measures.js";
import { missingColor } from "./scene.js";
import { actionOf, contains, isLeaf, leavesOf, pathTo, remarkOf } from "./tree.js";

/** @import { Scene } from "./scene.js" */
/** @import { Piece } from "./slice.js" */

/** @param {number} action */
export const actionLabel = (action) => element("span", { className: "action" }, swatch(data.actionColors[action]), data.actions[action]);

/** @param {number} node */
const regionsText = (node) => countText(leavesOf(node), "region", "regions");

/** @param {Scene} scene */
export function showLegend({ measure, scale: { name, range }, pieces, excludes, hasValues, lacksValues }) {
  const ends = element("span", { className: "term" }, numberText(range[0], measure.digits), swatch(...data.scaleColors), numberText(range[1], measure.digits));
  const count = new Set(pieces.map((piece) => piece.leaf)).size;
  byId("legend").replaceChildren(
    ...(measure.labels ? [`${name}:`, ...measure.labels.map((_, action) => actionLabel(action))] : []),
    ...(!measure.labels && hasValues ? [element("span", {}, `${name}: `, ends)] : []),
    ...(lacksValues ? [element("span", {}, swatch(missingColor), measure.missing ?? "")] : []),
    ...(excludes ? [element("span", {}, element("span", { className: "swatch hatched" }), "excluded by the invariants")] : []),
    element("span", { id: "count" }, `${count.toLocaleString("en")} of ${regionsText(0)}`),
  );
}

/**
 * Says what the policy does on the part of a node that is in the picture.
 * @param {Piece[]} pieces - those of the node
 */
function reach(pieces) {
  if (pieces.length === 0) return [element("p", {}, "Nothing of it is in view.")];
  if (hasActions) {
    const actions = [...new Set(pieces.map((piece) => actionOf(piece.leaf)))].sort((a, b) => a - b);
    return actions.map((action) => element("p", {}, actionLabel(action)));
  }
  return data.outputs.map((name, output) => {
    const [least, greatest] = rangeOf(measures[output], pieces).map((value) => numberText(value));
    return element("p", {}, least === greatest ? `${name} is ${least}` : `${name} from ${least} to ${greatest}`);
  });
}

/**
 * @param {number} leaf
 * @param {number[]} outputs
 */
function leafLines(leaf, outputs) {
  if (hasActions) return [element("p", { className: "leaf" }, "action = ", actionLabel(actionOf(leaf)))];
  return outputs.map((output) => element("p", {}, terms(formulaText(leaf, output), "leaf")));
}

/**
 * @param {number} node
 * @param {Scene} scene
 */
export function showSelection(node, { pieces, measure: { output = 0 } }) {
  const path = pathTo(node).map((step) => element("li", {}, terms(ruleText(step.node, step.holds))));
  const title = isLeaf(node) ? "Region" : `${node === 0 ? "Whole tree" : "Subtree"}: ${regionsText(node)}`;
  const own = pieces.filter((piece) => contains(node, piece.leaf));
  const remark = () => element("p", {}, remarkOf(node));
  byId("selection-title").textContent = title;
  byId("clear").hidden = node === 0;
  byId("selection").replaceChildren(
    ...(isLeaf(node) ? leafLines(node, [...new Set([output, ...data.outputs.keys()])]) : []),
    remark(),
    ...(isLeaf(node) && hasActions && own.length > 0 ? [] : [element("h3", {}, "In view"), ...reach(own)]),
    ...(path.length > 0 ? [element("h3", {}, "Path"), element("ol", {}, ...path)] : []),
    ...(isLeaf(node) ? [] : [element("h3", {}, "Next rule"), element("p", {}, terms(ruleText(node, true)))]),
  );
  // Where the panels are stacked, the selection is far from the picture.
  const hint = element("p", { className: "keyword" }, node === 0 ? `Pick a region to see its ${hasActions ? "action" : "formula"}.` : title);
  const absent = node > 0 && own.length === 0 ? reach(own) : [];
  byId("caption").replaceChildren(...(isLeaf(node) ? [...leafLines(node, [output]), remark()] : [hint]), ...absent);
}

export function showFacts() {
  /** @param {[string, string][]} rows */
  const definitions = (rows) => rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  byId("simplified").hidden = !data.simplified;
  byId("claims").append(...definitions(data.claims));
  byId("invariants").textContent = data.invariants;
  byId("notes").textContent = data.notes.join(" ");
  byId("figures").append(...definitions(data.figures));
}
