// The browser tests of the HTML export. TestPageInBrowsers, in tree/draw, writes the pages and runs this once for each setup.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import puppeteer from "puppeteer-core";

import answers from "./answers.js";
import colors from "./colors.js";
import content from "./content.js";
import controls from "./controls.js";
import { Explorer, patience } from "./explorer.js";
import history from "./history.js";
import layout from "./layout.js";
import touch from "./touch.js";
import typing from "./typing.js";

const [name, program, folder] = process.argv.slice(2);
const [phone, dark, firefox] = ["phone", "dark", "firefox"].map((word) => name.includes(word));
const setup = { phone, dark, firefox, folder };

// Looks depend on width and scheme together. Behaviour is tried at each width in Chromium, and at one in Firefox.
const looksOnly = firefox ? phone : phone !== dark;
const suites = [colors, layout, ...(looksOnly ? [] : [history, controls, typing, content, touch]), ...(looksOnly || phone ? [] : [answers])];

let browser, explorer;

before(async () => {
  browser = await puppeteer.launch({
    browser: firefox ? "firefox" : "chrome",
    executablePath: program,
    timeout: patience,
    args: firefox ? [] : ["--disable-gpu", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
    extraPrefsFirefox: { "layout.css.prefers-color-scheme.content-override": dark ? 0 : 1, "general.smoothScroll": false },
  });
  explorer = new Explorer(browser, setup);
  await explorer.newTab();
});

after(() => browser?.close());

for (const suite of suites) {
  suite((title, run) => {
    test(title, async () => {
      explorer.complaints.length = 0;
      await run(explorer);
      assert.deepEqual(explorer.complaints, []);
    });
  }, setup);
}
