// The form for a point, and its answer, which stands only beside the inputs that it is for.

import { answerAt } from "./answer.js";
import { data, hasActions } from "./data.js";
import { inputTitle } from "./display.js";
import { byId, element } from "./dom.js";
import { actionLabel } from "./panels.js";
import { markerOf, withNode, withPointInView } from "./state.js";
import { fillField, numberField, readNumber, refusalOf } from "./typing.js";

/** @import { Address } from "./address.js" */
/** @import { Answer } from "./answer.js" */
/** @import { State } from "./state.js" */

/** @param {Answer["place"]} place */
function placeText(place) {
  if (place === "outside" && data.simplified) return "Outside the domain. This is the simplified tree's answer, and no bound on its error is proved here.";
  if (place === "outside") return "Outside the domain. The tree says nothing here, so this is the network's own answer.";
  const where = place === "inside" ? "Inside the domain." : "Undecided: it takes a solver to tell whether this is inside the domain.";
  return data.simplified ? `${where} This is the simplified tree's answer, not the network's.` : where;
}

/** @param {State} state */
function answerLines(state) {
  if (!state.point) return [];
  const { outputs, place } = answerAt(state.point);
  const lines = outputs.map((value, i) => {
    const shown = element("data", { value: `${value}`, className: "term" }, hasActions ? actionLabel(value) : `${value}`.replaceAll("-", "−"));
    return element("p", { className: "leaf" }, `${hasActions ? "action" : data.outputs[i]} = `, shown);
  });
  return [element("p", { className: place }, placeText(place), markerOf(state) ? "" : " The point is not in the picture."), ...lines];
}

/**
 * Makes the form, and returns the function that sets it to a state.
 * @param {Address} address
 * @returns {(state: State, afresh: boolean) => void}
 */
export function makePointForm(address) {
  const fields = data.inputs.map((_, i) => numberField({ id: `point-${i}` }));
  byId("point-fields").append(...fields.map((field, i) => element("label", {}, element("span", {}, inputTitle(i)), field)));
  /** @type {string[]} without a point, a field follows its slider and else keeps what was typed */
  let followed = [];
  byId("point").oninput = () => {
    if (address.state.point) address.go(withNode(address.state, 0));
  };
  byId("point").onsubmit = (event) => {
    event.preventDefault();
    const refusals = fields.map((field) => refusalOf(() => readNumber(field.value)));
    if (!refusals.some(Boolean)) return address.go(withPointInView(address.state, fields.map((field) => readNumber(field.value))));
    fields.forEach((field, i) => (field.ariaInvalid = `${refusals[i] !== ""}`));
    byId("point-fault").textContent = refusals.flatMap((refusal, i) => (refusal ? `${data.inputs[i].name} ${refusal}.` : [])).join(" ");
  };
  return (state, afresh) => {
    const { point, values } = state;
    fields.forEach((field, i) => {
      if (point || afresh || values[i] !== followed[i]) fillField(field, (point ?? values)[i]);
    });
    followed = values;
    if (fields.every((field) => field.ariaInvalid === "false")) byId("point-fault").textContent = "";
    const lines = answerLines(state);
    // A screen reader reads the answer out whenever it is replaced.
    if (lines.map((line) => line.textContent).join("") !== byId("answer").textContent) byId("answer").replaceChildren(...lines);
  };
}
