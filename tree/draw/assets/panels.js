// The text around the picture: legend, answer, selection and facts.

import { data, hasActions } from "./data.js";
import { byId, element, swatch } from "./dom.js";
import { countText, formulaText, numberText, ruleText } from "./display.js";
import { rangeOf } from "./slice.js";
import { actionOf, contains, isLeaf, leavesOf, pathTo, remarkOf } from "./tree.js";

/** @import { Answer } from "./answer.js" */
/** @import { Picture } from "./picture.js" */
/** @import { Piece } from "./slice.js" */

/** @param {number} action */
const actionLabel = (action) => element("span", {}, swatch(data.colors[action]), data.actions[action]);

/** @param {Picture} picture */
export function showLegend({ scale: { name, range }, pieces, excludes }) {
  const bar = swatch(`linear-gradient(to right, ${data.colors.join()})`);
  bar.classList.add("bar");
  const count = new Set(pieces.map((piece) => piece.leaf)).size;
  byId("legend").replaceChildren(
    ...(hasActions
      ? ["action:", ...data.actions.map((_, action) => actionLabel(action))]
      : [element("span", {}, `${name}: ${numberText(range[0])} `, bar, numberText(range[1]))]),
    element("span", { hidden: !excludes }, element("span", { className: "swatch hatched" }), "excluded by the invariants"),
    element("span", { id: "count" }, `${countText(count)} of ${countText(leavesOf(0))} regions`),
  );
}

/** @param {Answer} answer */
function explanation({ place, node }) {
  if (place === "outside" && data.simplified) return "Outside the domain. This is the tree's answer, and no bound on its error is proved here.";
  if (place === "outside") return "Outside the domain. The tree says nothing here, so this is the network's own answer.";
  const where = place === "inside" ? "Inside the domain." : "Undecided: it takes a solver to tell whether this is inside the domain.";
  return isLeaf(node) ? where : `${where} The point is within rounding of a rule, so the path stops there and the network answers.`;
}

/** @param {Answer} answer */
export function showAnswer(answer) {
  const lines = answer.outputs.map((value, i) =>
    hasActions
      ? ["action = ", element("data", { value: `${value}` }, actionLabel(value))]
      : [`${data.outputs[i]} = `, element("data", { value: `${value}` }, `${value}`)],
  );
  byId("answer").replaceChildren(
    ...lines.map((line) => element("p", { className: "leaf" }, ...line)),
    element("p", { className: answer.place }, explanation(answer)),
  );
}

/**
 * Says what the policy does on the part of a node that is in the picture.
 * @param {number} node
 * @param {Piece[]} pieces - those of the node
 */
function reach(node, pieces) {
  if (pieces.length === 0) return [element("p", {}, "It lies beyond this slice.")];
  if (hasActions) {
    const actions = [...new Set(pieces.map((piece) => actionOf(piece.leaf)))].sort((a, b) => a - b);
    return actions.map((action) => element("p", {}, actionLabel(action)));
  }
  return data.outputs.map((name, output) => {
    const [least, greatest] = rangeOf(pieces, node, output).map((value) => numberText(value));
    return element("p", {}, `${name} from ${least} to ${greatest}`);
  });
}

/**
 * @param {number} node
 * @param {Piece[]} pieces
 */
export function showSelection(node, pieces) {
  const path = pathTo(node).map((step) => element("li", {}, ruleText(step.node, step.holds)));
  const formulas = isLeaf(node) && !hasActions ? data.outputs.map((_, output) => formulaText(node, output)) : [];
  const subtree = `${node === 0 ? "Whole tree" : "Subtree"}: ${countText(leavesOf(node))} regions`;
  byId("selection-title").textContent = isLeaf(node) ? "Region" : subtree;
  byId("selection").replaceChildren(
    ...formulas.map((text) => element("p", { className: "leaf" }, text)),
    element("p", { hidden: !remarkOf(node) }, remarkOf(node)),
    element("h3", {}, `${hasActions ? "Action" : "Range"} on this ${data.inputs.length > 2 ? "slice" : "map"}`),
    ...reach(node, pieces.filter((piece) => contains(node, piece.leaf))),
    ...(path.length > 0 ? [element("h3", {}, "Path"), element("ol", {}, ...path)] : []),
    ...(isLeaf(node) ? [] : [element("h3", {}, "Next rule"), element("p", {}, ruleText(node, true))]),
  );
}

export function showFacts() {
  byId("simplified").textContent = data.simplified;
  byId("simplified").hidden = !data.simplified;
  byId("invariants").textContent = data.invariants;
  byId("notes").textContent = data.notes.join(" ");
  byId("figures").append(...data.figures.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}
