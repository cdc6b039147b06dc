import assert from "node:assert/strict";

import { channelsOf, isColorful } from "./explorer.js";

/** Relative luminance and contrast, as WCAG defines them. */
function luminance(color) {
  const [red, green, blue] = color.map((channel) => channel / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
const contrast = (a, b) => Math.exp(Math.abs(Math.log((luminance(a) + 0.05) / (luminance(b) + 0.05))));

/** Returns colours of the window as it is shown, after all that the browser does to the page. */
async function onScreen({ page }, places) {
  return page.evaluate(async (png, places) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))]));
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d", { willReadFrequently: true });
    pen.drawImage(image, 0, 0);
    return places.map(({ x, y }) => [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)]);
  }, await page.screenshot({ encoding: "base64", captureBeyondViewport: false }), places);
}

/** Checks on the screen that the map has the legend's colour of eval's action, and that the axes stand out. */
async function wantLegible(reader, dark) {
  const probes = reader.evaluated.colors;
  const [box, at, labels] = [await reader.box("#picture"), await reader.readAxes(), await reader.labels()];
  const swatches = await reader.page.$$eval("#legend .swatch:not(.hatched)", (all) => all.map((swatch) => swatch.getBoundingClientRect().toJSON()));
  const [corner, panel, ...rest] = await onScreen(reader, [
    { x: box.x + 2, y: box.y + 2 },
    { x: box.x - 3, y: box.y + 2 },
    ...swatches.map(({ x, y }) => ({ x: x + 6, y: y + 6 })),
    ...probes.map(({ point }) => at(...point)).map(({ x, y }) => ({ x: box.x + x, y: box.y + y })),
  ]);
  const [legend, map] = [rest.slice(0, swatches.length), rest.slice(swatches.length)];
  assert.equal(new Set(legend.filter(isColorful).map(String)).size, 3);
  const wrong = probes.filter(({ inside, values: [action] }, k) => (inside ? `${map[k]}` !== `${legend[action]}` : legend.map(String).includes(`${map[k]}`)));
  assert.ok(wrong.length < probes.length / 15, `${wrong.length} places have the wrong colour`); // a few lie on borders
  if (dark !== undefined) assert.deepEqual([corner, luminance(panel) < 0.1], [panel, dark]);
  for (const { text, color } of labels) assert.ok(contrast(channelsOf(color), corner) >= 4.5, `${text} is hard to see`);
}

export default (test, { dark, firefox }) => {
  test("the map has the legend's colours and visible axes, also with a selection", async (reader) => {
    await reader.open("colors");
    await wantLegible(reader, dark);
    await reader.pressAt(await reader.placeOf(0.3, 0.02));
    await reader.wantText("#selection-title", "Region");
    await wantLegible(reader, dark);
  });

  test("all text stands out from its ground", async (reader) => {
    await reader.open("simplified", "#point=3:0");
    const texts = await reader.page.$$eval("body *", (all) =>
      all.filter((part) => part.checkVisibility() && [...part.childNodes].some((child) => child instanceof Text && child.data.trim())).map((part) => {
        let ground = part;
        while (getComputedStyle(ground).backgroundColor === "rgba(0, 0, 0, 0)") ground = ground.parentElement;
        return [part.textContent, getComputedStyle(part).color, getComputedStyle(ground).backgroundColor];
      }),
    );
    assert.ok(texts.length > 50);
    assert.deepEqual(texts.filter(([, ink, ground]) => contrast(channelsOf(ink), channelsOf(ground)) < 4.5), []);
  });

  if (firefox) return; // which cannot be made to change these while it runs

  for (const [what, features, isDark] of [
    ["forced colours", { "forced-colors": "active" }, dark],
    ["the other scheme", { "prefers-color-scheme": dark ? "light" : "dark" }, !dark],
  ]) {
    test(`an open page follows a change to ${what}`, async (reader) => {
      await reader.open("colors");
      try {
        await reader.emulate(features);
        await reader.page.waitForFunction((query) => matchMedia(query).matches, {}, `(${Object.entries(features)[0].join(": ")})`);
        await reader.settle();
        await wantLegible(reader, isDark);
      } finally {
        await reader.emulate({});
      }
    });
  }

  test("a browser that darkens pages by itself spoils nothing", async (reader) => {
    try {
      await reader.devTools.send("Emulation.setAutoDarkModeOverride", { enabled: true });
      await reader.open("colors");
      await wantLegible(reader);
    } finally {
      await reader.devTools.send("Emulation.setAutoDarkModeOverride", {});
      await reader.emulate({});
    }
  });
};
