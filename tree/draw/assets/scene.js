// What there is to draw of a state: its slice, the axes, and the scale of the colours.

import { data } from "./data.js";
import { inputTitle } from "./display.js";
import { measures, rangeOf } from "./measures.js";
import { clamp } from "./rounding.js";
import { areaOf, centerOf } from "./shape.js";
import { sliceOf } from "./slice.js";

/** @import { Scale } from "./axis.js" */
/** @import { State } from "./state.js" */

/** For a region that has no value. It is in neither palette. */
export const missingColor = "#b4b4b4";

export class Scene {
  /**
   * States with the same key have the same scene.
   * @param {State} state
   */
  static keyOf({ axes, ranges, values, measure }) {
    return JSON.stringify([axes, ranges, values, measure]);
  }

  /** @param {State} state */
  constructor(state) {
    const [{ inside, pieces }, measure] = [sliceOf(state), measures[state.measure]];
    const [least, greatest] = rangeOf(measure, pieces);
    const pad = greatest - least > 1e-9 * Math.abs(least) ? 0 : Math.abs(least) / 10 || 0.5;
    const { name, labels } = measure;
    this.key = Scene.keyOf(state);
    this.inside = inside;
    this.pieces = pieces;
    this.measure = measure;
    this.hasValues = Number.isFinite(greatest - least);
    this.lacksValues = measure.missing !== undefined && pieces.some((piece) => Number.isNaN(measure.heightAt(piece, centerOf(piece.shape))));
    this.excludes = inside.reduce((sum, shape) => sum + areaOf(shape), 0) < 1 - 1e-5;
    this.colors = [...(labels ? data.actionColors : data.scaleColors), missingColor];
    const numbers = this.hasValues ? [measure.missing ? 0 : least - pad, greatest + (measure.missing && greatest > 0 ? 0 : pad)] : [0, 1];
    /** @type {Scale} */
    this.scale = { name, labels, range: labels ? [-0.5, labels.length - 0.5] : numbers };
    /** @type {Scale[]} */
    this.axes = state.axes.map((input, axis) => ({ name: inputTitle(input), range: state.ranges[axis], whole: data.inputs[input].integer }));
    this.isCurve = this.axes.length === 1 && !labels;
  }

  /**
   * Returns where a height lies on the scale, from 0 to 1.
   * @param {number} height
   */
  shareOf(height) {
    const { range } = this.scale;
    return clamp((this.measure.finish(height) - range[0]) / (range[1] - range[0]), 0, 1) || 0;
  }

  /**
   * Returns an index into the colours.
   * @param {number} height
   */
  toneOf(height) {
    const tones = this.colors.length - 1;
    return Number.isNaN(height) ? tones : Math.min(Math.floor(this.shareOf(height) * tones), tones - 1);
  }
}
