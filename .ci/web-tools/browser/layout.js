import assert from "node:assert/strict";

import { isColorful } from "./explorer.js";

/** Runs in the page, and lists what is cut off sideways, or broken within a number. */
function findClipped() {
  const faults = document.documentElement.scrollWidth > document.documentElement.clientWidth ? ["the page"] : [];
  const ruler = new OffscreenCanvas(1, 1).getContext("2d");
  for (const part of document.querySelectorAll("section, section *, aside *")) {
    if (!part.checkVisibility() || part.matches("option")) continue;
    const [box, room, style] = [part.getBoundingClientRect(), part.closest("section, aside").getBoundingClientRect(), getComputedStyle(part)];
    ruler.font = `${style.fontSize} ${style.fontFamily}`;
    const hides = part.matches("[type=text]")
      ? ruler.measureText(part.value).width + 2 * parseFloat(style.paddingLeft) + 2 > box.width
      : !part.matches("select, [type=range]") && part.clientWidth > 0 && part.scrollWidth > part.clientWidth + 1;
    const broken = part.matches(".term") && part.textContent.length < 28 && box.height > 1.5 * parseFloat(style.lineHeight);
    if (hides || broken || box.left < room.left || box.right > room.right) faults.push(`${part.id || part.tagName}: ${part.value ?? part.textContent}`);
  }
  return faults;
}

/** Checks that the canvas's labels lie on it, and that no two ticks touch. */
async function wantClearLabels(reader) {
  const [labels, { width, height }] = [await reader.labels(), await reader.box("#picture")];
  assert.deepEqual(labels.filter(({ left, right, top, bottom }) => left < 0 || top < 0 || right > width || bottom > height), []);
  const ticks = labels.filter(({ value }) => value !== undefined);
  assert.deepEqual(ticks.filter((a) => ticks.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)), []);
  return labels;
}

export default (test, { phone }) => {
  for (const [name, link] of [
    ["sliders", "#at.c=-2.123456789&node=7"],
    ["sliders", "#across.range=-1.00000001:-1.000000001&up.range=-0.0600001:-0.06"],
    ["vectors", "#point=1:1:1:1:1:1/3"],
    ["long", "#point=0:0:0"],
    ["long", "#view=surface&up=accelerate_as_hard_as_the_engine_allows_to_the_left_hand_side"],
    ["simplified formulas", "#node=1"],
  ]) {
    test(`nothing is cut off in ${name}${link}`, async (reader) => {
      await reader.open(name, link);
      assert.equal(await reader.text("#address-fault"), "");
      assert.deepEqual(await reader.page.evaluate(findClipped), []);
      await wantClearLabels(reader);
    });
  }

  test("a picked region's formula is on the screen with the map", async (reader) => {
    await reader.open("grid");
    await reader.pressAt(await reader.placeOf(0.97, 0.2));
    const selector = phone ? "#caption" : "#selection .leaf";
    await reader.wantText(selector, "q = −25·voltage + 24.75");
    assert.ok(await reader.page.$eval(selector, (found) => found.getBoundingClientRect().bottom < innerHeight));
  });

  test("the surface is large, and has ticks on every axis from every side", async (reader) => {
    for (const angles of ["32:28", "120:15", "200:50", "315:35"]) {
      await reader.open("grid", `#view=surface&angles=${angles}`);
      const kinds = (await wantClearLabels(reader)).map(({ value }) => (value === undefined ? "T" : "n")).join("");
      assert.match(kinds, /^(n{2,}T){3}$/, `from ${angles}`);
    }
    await reader.open("grid", "#view=surface");
    const { width, height } = await reader.box("#picture");
    const places = Array.from({ length: 1600 }, (_, k) => ({ x: ((k % 40) * width) / 40, y: (Math.floor(k / 40) * height) / 40 }));
    const covered = (await reader.pixels(places)).flatMap((color, k) => (isColorful(color) ? [places[k].x] : []));
    assert.ok(Math.max(...covered) - Math.min(...covered) > 0.6 * width);
  });
};
