import assert from "node:assert/strict";

import { isColorful } from "./explorer.js";

export default (test) => {
  test("a simplified tree says that it is not the network, and shows its bounds", async (reader) => {
    await reader.open("simplified");
    await reader.wantText("#simplified", "A simplified tree, not the network.", "an error of at most 0.75", "97.0% of the 100 points");
    await reader.explain("0.5", "0");
    await reader.wantText("#answer", "not the network's", "action = right");
    await reader.wantText("#selection", "30.0% of the points; error ≤ 0.25 proved, 0.2 seen");
    await reader.keys("#measure", "End");
    await reader.wantText("#legend", "proved error: 0", "0.75");
    const greens = [await reader.colorAt(0.8, 0.5), await reader.colorAt(0, 0.5), await reader.colorAt(0, -0.9)].map((color) => color[1]);
    assert.ok(greens[0] < greens[1] && greens[1] < greens[2], "a larger bound is not brighter");
    await reader.open("simplified formulas");
    await reader.wantText("#outline", "if −0.123456789·x + 10·y > −7", "force = clip(0.7·x + 0.1, −1.25, 0.75)");
    await reader.open("xor");
    assert.equal(await reader.text("#simplified"), "");
  });

  test("visits show in the tree and on the map", async (reader) => {
    await reader.open("visits");
    await reader.wantText("#figures", "1 recorded, in 1 leaf");
    await reader.keys("#measure", "End");
    await reader.wantText("#legend", "% of the points", "no point");
    assert.deepEqual([await reader.colorAt(0.5, 0), await reader.colorAt(-0.5, 0)].map(isColorful), [true, false]);
    await reader.open("folded");
    await reader.wantText("#outline", "(100% of the points)");
    await reader.wantText("[aria-expanded=false]", "leaves; no point)");
  });

  test("vectors keep their names, and the tree shows the chosen output", async (reader) => {
    await reader.open("vectors", "#up=v[3]&of=q[2]");
    assert.ok((await reader.labels()).some(({ text }) => text === "v[3]"));
    await reader.wantText("#outline .leaf", "q[2] = ");
    await reader.pressAt(await reader.placeOf(1, 1));
    await reader.wantText("#selection", "q[0] = ", "q[3] = ", "·v[5]");
  });

  test("what takes a solver is undecided", async (reader) => {
    await reader.open("undecided");
    await reader.wantText("#notes", "may exclude more than is hatched");
    await reader.explain("0.5", "0");
    await reader.wantText("#answer", "Undecided");
    await reader.explain("2", "0");
    await reader.wantText("#answer", "Outside");
  });

  test("a user's text stays text", async (reader) => {
    const markup = "</script><img src=x onerror=alert(1)>]]>&amp;{{data}}'";
    await reader.open("markup");
    assert.equal(await reader.page.title(), markup);
    for (const selector of ["h1", "#invariants", "#point-fields"]) await reader.wantText(selector, markup);
    await reader.wantText("#outline", "速度");
  });
};
