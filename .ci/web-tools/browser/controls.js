import assert from "node:assert/strict";

const whole = [0.9, 1.1, 0, 1];

/** Checks for the black and white ring that marks a point. */
async function wantMarker(reader, across, up) {
  const { x, y } = (await reader.readAxes())(across, up);
  const ring = await reader.pixels([{ x: x - 5, y }, { x: x + 5, y }, { x, y: y - 5 }, { x, y: y + 5 }]);
  assert.ok(ring.flat().every((channel) => channel < 30), `no ring lies around ${across}, ${up}`);
}

export default (test, { phone, firefox }) => {
  test("the map, the tree and the keys pick the same regions", async (reader) => {
    await reader.open("xor");
    const plain = await reader.picture();
    await reader.pressAt(await reader.placeOf(0.6, -0.4));
    await reader.wantText("#selection", "y0 = a − b", "y0 from 0 to 2", "a > b");
    await reader.wantText("[aria-selected=true]", "y0 = a − b");
    const [first, edge] = [await reader.picture(), (await reader.readAxes())(1, 0)];
    const outline = await reader.pixels([0.75, 2.5].map((inward) => ({ x: edge.x - inward, y: edge.y })));
    assert.deepEqual(outline, [[0, 0, 0], [255, 255, 255]]);
    await reader.keys("#outline", "ArrowDown");
    await reader.wantText("#selection", "a ≤ b");
    assert.equal(new Set([plain, first, await reader.picture()]).size, 3);
    await reader.keys("#picture", "Escape", "ArrowDown", "ArrowRight");
    await reader.wantText("[aria-selected=true]", "y0 = a − b");
    await reader.keys("#outline", "Home", "ArrowLeft");
    await reader.wantText("#outline", "2 leaves");
  });

  test("an answer stands only beside its own inputs", async (reader) => {
    await reader.open("grid");
    await reader.explain("1", "0.25", "3");
    await reader.wantText("#answer", "q = −0.1");
    await reader.keys("#slider-2", "End");
    await reader.wantText("#answer", "q = −0.2");
    await reader.type("#point-1", "0.9");
    assert.equal(await reader.text("#answer"), "");
    await reader.wantText("#selection-title", "Whole tree");
    assert.deepEqual(await reader.values("#point-0", "#point-1", "#point-2"), ["1", "0.9", "4"]);
    await reader.keys("", "Enter");
    await reader.wantText("#answer", "Outside the domain");
    await reader.pressAt(await reader.placeOf(0.92, 0.1));
    assert.equal(await reader.text("#answer"), "");
  });

  test("an outside point leaves a map to see, and Reset restores the first", async (reader) => {
    await reader.open("grid");
    const first = await reader.picture();
    for (const point of [["1", "0.5", "9"], ["1", "0.5", "0.5"], ["50", "0.5", "0"], ["1e300", "0.5", "0"]]) {
      await reader.explain(...point);
      await reader.wantText("#answer", "Outside the domain", "not in the picture");
      assert.equal(await reader.picture(), first);
    }
    await reader.explain("1.15", "0.8", "4");
    await wantMarker(reader, 1.15, 0.8);
    assert.ok(await reader.allows(1, 0.1));
    await reader.press("#reset");
    assert.deepEqual([await reader.picture(), await reader.text("#answer"), await reader.link()], [first, "", ""]);
    assert.deepEqual(await reader.values("#point-0", "#value-2"), ["1", "0"]);
  });

  test("a slice that the invariants exclude says so", async (reader) => {
    await reader.open("islands", "#at.c=1.5");
    assert.ok((await reader.labels()).some(({ text }) => text.includes("exclude all")));
  });

  test("a range typed from left to right is applied whole", async (reader) => {
    await reader.open("grid", "#across.range=0.9:0.95");
    await reader.type("#from-0", "1", "Tab");
    await reader.wantText("#controls", "Not applied");
    await reader.page.keyboard.type("1.05");
    await reader.keys("", "Enter");
    await reader.wantRanges(1, 1.05, 0, 1);
    assert.ok(!(await reader.text("#controls")).includes("Not applied"));
  });

  test("the fields follow zoom and drag, and a new axis zooms out", async (reader) => {
    await reader.open("grid");
    await reader.press("#zoom-in");
    await reader.wantRanges(0.95, 1.05, 0.25, 0.75);
    await reader.drag(await reader.placeOf(1.04, 0.5), await reader.placeOf(0.96, 0.5));
    await reader.wantRanges(1, 1.1, 0.25, 0.75);
    await reader.wantText("#selection-title", "Whole tree"); // a drag is no click
    await reader.keys("#axis-1", "End");
    await reader.wantRanges(0.9, 1.1, -4, 4);
  });

  test("the wheel zooms only with Ctrl, and else scrolls the page", async (reader) => {
    const { mouse, keyboard } = reader.page;
    await reader.open("grid");
    const { x, y } = await reader.placeOf(1, 0.5);
    await mouse.move(x, y);
    await keyboard.down("Control");
    await mouse.wheel({ deltaY: -100 });
    await keyboard.up("Control");
    await reader.page.waitForFunction(() => location.hash.includes("range"));
    const zoomed = await reader.ranges();
    await mouse.wheel({ deltaY: 100 });
    await reader.page.waitForFunction(() => scrollY > 0);
    assert.deepEqual(await reader.ranges(), zoomed);
  });

  test("a typed point comes into view", async (reader) => {
    await reader.open("grid", "#across.range=0.9:0.92&up.range=0.8:1");
    await reader.explain("1.07", "0.2", "-3");
    await reader.wantRanges(1.06, 1.08, 0.1, 0.3);
    assert.deepEqual(await reader.values("#value-2"), ["-3"]);
    await wantMarker(reader, 1.07, 0.2);
    await reader.open("unbounded");
    await reader.explain("500", "-70");
    await wantMarker(reader, 500, -70);
  });

  test("a point exactly on a rule gets its path", async (reader) => {
    await reader.open("grid");
    await reader.explain("0.95", "0.5", "2");
    await reader.wantText("#selection-title", "Region");
    await reader.wantText("#selection", "solar ≤ 0.5", "tap ≤ 2");
  });

  test("picking a leaf moves the slider to where the invariants allow it", async (reader) => {
    await reader.open("grid");
    await reader.pressRow("q = −0.1·tap + 0.2");
    assert.ok(Number(await reader.values("#value-2")) >= 3);
    await reader.wantText("#selection", "q is −0.");
    await reader.wantRanges(...whole);
  });

  // The search for a slice is the same arithmetic everywhere.
  for (const [name, link] of phone || firefox ? [] : [["grid", "#up=tap&across.range=1:1.001"], ["sliders", ""], ["islands", ""]]) {
    test(`every node of ${name} comes into view`, async (reader) => {
      await reader.open(name, link);
      await reader.page.focus("#outline");
      const [, shown, all] = /(\d+) of (\d+)/.exec(await reader.text("#count")).map(Number);
      assert.ok(shown < all, "the first slice already meets every leaf");
      await reader.page.evaluate(() => {
        window.sights = [];
        addEventListener("keyup", () => window.sights.push(document.querySelector("#selection").textContent));
      });
      for (let node = 1; node < 2 * all - 1; node++) await reader.page.keyboard.press("ArrowDown");
      await reader.settle();
      const sights = await reader.page.evaluate(() => window.sights);
      assert.equal(new Set(sights).size, 2 * all - 2);
      assert.deepEqual(sights.filter((text) => text.includes("Nothing of it")), []);
    });
  }

  test("Escape clears the selection, and the margin picks nothing", async (reader) => {
    await reader.open("grid", "#across.range=0.95:1.05&up.range=0.3:0.7");
    const plain = await reader.picture();
    for (const focused of ["#picture", "#outline", "#from-0"]) {
      await reader.pressAt(await reader.placeOf(1, 0.4));
      await reader.wantText("#selection-title", "Region");
      await reader.keys(focused, "Escape");
      assert.equal(await reader.picture(), plain);
    }
    for (const [across, up] of [[0.945, 0.4], [1, 0.28], [1.052, 0.4]]) {
      await reader.pressAt(await reader.placeOf(across, up));
      await reader.wantText("#selection-title", "Whole tree");
    }
  });
};
