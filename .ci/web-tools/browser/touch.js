import assert from "node:assert/strict";

/** Moves some fingers at once, each from one place to another. */
async function swipe(reader, ...fingers) {
  const steps = 8;
  const at = (step) => fingers.map(([from, to], id) => ({ id, x: from.x + ((to.x - from.x) * step) / steps, y: from.y + ((to.y - from.y) * step) / steps }));
  const send = (type, touchPoints) => reader.devTools.send("Input.dispatchTouchEvent", { type, touchPoints });
  await send("touchStart", at(0));
  for (let step = 1; step <= steps; step++) await send("touchMove", at(step));
  await send("touchEnd", []);
  await reader.settle();
}

const beside = ({ x, y }, dx, dy) => ({ x: x + dx, y: y + dy });

export default (test, { phone, firefox }) => {
  if (!phone || firefox) return; // only Chromium lets a test's fingers scroll and pinch

  test("two fingers zoom and move the map, and not the page", async (reader) => {
    await reader.open("grid");
    const middle = await reader.placeOf(1, 0.5);
    await swipe(reader, [beside(middle, 0, -30), beside(middle, 0, -60)], [beside(middle, 0, 30), beside(middle, 0, 60)]);
    await reader.wantRanges(0.95, 1.05, 0.25, 0.75);
    const [from, to] = [await reader.placeOf(1, 0.35), await reader.placeOf(1, 0.65)];
    await swipe(reader, [beside(from, -40, 0), beside(to, -40, 0)], [beside(from, 40, 0), beside(to, 40, 0)]);
    await reader.wantRanges(0.95, 1.05, 0, 0.5);
    assert.deepEqual(await reader.page.evaluate(() => [scrollY, visualViewport.scale]), [0, 1]);
    await reader.wantText("#selection-title", "Whole tree");
  });

  test("a finger turns the surface, and moves a slider", async (reader) => {
    await reader.open("grid", "#view=surface");
    const [before, box] = [await reader.picture(), await reader.box("#picture")];
    await swipe(reader, [beside(box, 100, 150), beside(box, 200, 150)]);
    assert.notEqual(await reader.picture(), before);
    const slider = await reader.box("#slider-2");
    await swipe(reader, [beside(slider, slider.width / 2, slider.height / 2), beside(slider, slider.width, slider.height / 2)]);
    await reader.page.waitForFunction(() => location.hash.includes("at.tap=4"));
  });

  test("one finger on the map scrolls the page", async (reader) => {
    await reader.open("grid", "#up.range=0.25:0.75");
    const start = await reader.placeOf(1, 0.3);
    await swipe(reader, [start, beside(start, 0, -200)]);
    await reader.page.waitForFunction(() => scrollY > 100);
    assert.equal(await reader.link(), "#up.range=0.25:0.75");
  });
};
