import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Everything that the page shows. */
async function sight(reader) {
  const fields = await reader.page.$$eval("input, select", (all) => all.map((field) => field.value));
  const texts = await Promise.all(["#legend", "#selection", "#answer", "[aria-selected=true]", "[aria-pressed=true]"].map((selector) => reader.text(selector)));
  return { fields, texts, picture: await reader.picture() };
}

async function wantTap(reader, tap) {
  assert.deepEqual(await reader.values("#slider-2", "#value-2"), [`${tap + 4}`, `${tap}`]);
  assert.equal(await reader.allows(1, 0.8), tap < 3, "the map shows another tap than the slider");
}

export default (test) => {
  test("Back, Forward and reload keep the slider and the map together", async (reader) => {
    await reader.open("grid");
    await reader.slide("#slider-2", "right");
    await wantTap(reader, 4);
    await reader.travel(-1); // the whole drag is one step
    await wantTap(reader, 0);
    await reader.travel(1);
    await wantTap(reader, 4);
    await reader.page.reload();
    await reader.settle();
    await wantTap(reader, 4);
    await reader.open("xor");
    await reader.page.evaluate(() => void setTimeout(() => history.back()));
    await reader.page.waitForSelector("#slider-2");
    await reader.page.waitForSelector("#picture[aria-busy=false]");
    await wantTap(reader, 4);
    await reader.newTab(); // Puppeteer loses track of a Firefox tab that has gone back to a cached page
  });

  test("a link, and Back, restore all that was shown", async (reader) => {
    await reader.open("vectors");
    const steps = [
      () => reader.keys("#axis-0", "End"),
      () => reader.type("#value-3", "14/13", "Enter"),
      () => reader.keys("#measure", "ArrowDown"),
      () => reader.press("#zoom-in"),
      () => reader.explain("1", "0.91", "1", "1.05", "1", "1.09"),
      () => reader.press("#view-surface"),
      () => reader.keys("#picture", "ArrowLeft", "ArrowLeft"),
    ];
    const seen = [await sight(reader)];
    for (const step of steps) {
      await step();
      assert.notDeepEqual(await sight(reader), seen.at(-1));
      seen.push(await sight(reader));
    }
    const link = await reader.link();
    for (const earlier of seen.slice(0, -1).reverse()) {
      await reader.travel(-1);
      assert.deepEqual(await sight(reader), earlier);
    }
    await reader.open("vectors", link);
    assert.deepEqual(await sight(reader), seen.at(-1));
  });

  test("a link to a point has the slice through it, unless the page stayed on another", async (reader) => {
    await reader.open("grid", "#point=1:0.1:4");
    await wantTap(reader, 4);
    await reader.open("grid");
    await reader.explain("50", "0.1", "4");
    await reader.open("grid", await reader.link());
    await wantTap(reader, 0);
    await reader.wantText("#answer", "Outside the domain");
  });

  test("a link that does not fit says so, and the rest of it holds", async (reader) => {
    await reader.open("grid", "#at.tap=3&node=999&across=<b>&up.range=1:0&point=1:2&at.solar=1e400&angles=x");
    await reader.wantText("#address-fault", "node=999", "across=<b>", "up.range=1:0", "point=1:2", "at.solar", "angles");
    await wantTap(reader, 3);
    await reader.press("#reset");
    assert.equal(await reader.text("#address-fault"), "");
  });

  test("the tree and the map leave Alt+Left to the browser", async (reader) => {
    await reader.open("grid", "#node=2");
    await reader.page.evaluate(() => {
      window.swallowed = [];
      addEventListener("keydown", (event) => {
        if (event.key === "ArrowLeft") window.swallowed.push(event.defaultPrevented);
        event.preventDefault(); // or the browser might leave
      });
    });
    await reader.keys("#outline", "Alt+ArrowLeft", "ArrowLeft");
    await reader.keys("#picture", "Alt+ArrowLeft", "ArrowLeft");
    assert.deepEqual(await reader.page.evaluate(() => window.swallowed), [false, true, false, true]);
  });

  test("in a notebook's frame the page works, and leaves the history alone", async (reader) => {
    const { page, folder } = reader;
    const html = readFileSync(join(folder, "xor.html"), "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    const name = `frame ${process.pid}`;
    writeFileSync(join(folder, `${name}.html`), `<!doctype html><meta charset="utf-8"><p id="picture"><iframe width="370" height="600" srcdoc="${html}"></iframe>`);
    await reader.open(name);
    const frame = await (await page.$("iframe")).contentFrame();
    await frame.click("#zoom-in");
    await frame.waitForFunction(() => document.querySelector("#to-0").value === "0.5");
    assert.equal(await frame.evaluate(() => location.hash), "");
  });
};
