// A reader of the page. It acts through the mouse, the keyboard and touch, and reads only what a person could see.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** How long any wait may take, in milliseconds, on a machine that is very busy. */
export const patience = 120_000;

/** Runs in the page, and keeps the texts of the canvas's latest picture in window.labels. */
function recordLabels() {
  const pen = CanvasRenderingContext2D.prototype;
  const { scale, fillText } = pen;
  pen.scale = function (...factors) {
    window.labels = [];
    scale.apply(this, factors);
  };
  pen.fillText = function (text, x, y) {
    const [matrix, width] = [this.getTransform(), this.measureText(text).width];
    const density = this.canvas.width / this.canvas.clientWidth;
    const corners = [-1, 1].flatMap((i) => [-1, 1].map((j) => matrix.transformPoint({ x: x + (i * width) / 2, y: y + j * 5 })));
    const [[left, right], [top, bottom]] = ["x", "y"].map((along) => [Math.min, Math.max].map((end) => end(...corners.map((p) => p[along] / density))));
    const value = Number(text.replaceAll("−", "-"));
    window.labels.push({ text, value: Number.isNaN(value) ? undefined : value, left, right, top, bottom, color: this.fillStyle });
    fillText.call(this, text, x, y);
  };
}

export class Explorer {
  /** Errors, console messages, dialogs and requests, of which there must be none. */
  complaints = [];
  #opened = 0;

  constructor(browser, setup) {
    Object.assign(this, { browser, ...setup });
  }

  /** Opens a tab, in place of the one before. */
  async newTab() {
    const [page, { complaints, phone, firefox }] = [await this.browser.newPage(), this];
    await this.page?.close();
    this.page = page;
    page.setDefaultTimeout(patience);
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("dialog", (dialog) => complaints.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.isNavigationRequest() || complaints.push(request.url()));
    await page.evaluateOnNewDocument(recordLabels);
    await page.setViewport(phone ? { width: 390, height: 760, isMobile: !firefox, hasTouch: !firefox } : { width: 1100, height: 800 });
    await page.bringToFront();
    if (!firefox) this.devTools = await page.createCDPSession();
    await this.emulate({});
  }

  /** Sets Chromium's media features. Firefox has its scheme from the start. */
  async emulate(features) {
    const all = { "prefers-color-scheme": this.dark ? "dark" : "light", ...features };
    await this.devTools?.send("Emulation.setEmulatedMedia", { features: Object.entries(all).map(([name, value]) => ({ name, value })) });
  }

  /** What eval answers, by page. */
  get evaluated() {
    return JSON.parse(readFileSync(join(this.folder, "evaluated.json"), "utf8"));
  }

  /** Loads a page anew, which the changing query makes sure of. */
  async open(name, link = "") {
    await this.page.goto(`${pathToFileURL(join(this.folder, `${name}.html`))}?${this.#opened++}${link}`);
    await this.settle();
  }

  /** Waits until the page has drawn what it had in hand. */
  async settle() {
    await this.page.evaluate(async () => {
      do await new Promise(requestAnimationFrame);
      while (document.querySelector("#picture").ariaBusy === "true");
    });
  }

  /** Goes back or forward within the page. */
  async travel(steps) {
    await this.page.evaluate((steps) => new Promise((arrive) => (addEventListener("popstate", () => arrive(), { once: true }), history.go(steps))), steps);
    await this.settle();
  }

  link() {
    return this.page.evaluate(() => location.hash);
  }

  text(selector) {
    return this.page.$eval(selector, (found) => (found.checkVisibility() ? found.textContent : ""));
  }

  values(...selectors) {
    return this.page.evaluate((all) => all.map((selector) => document.querySelector(selector).value), selectors);
  }

  async wantText(selector, ...parts) {
    const text = await this.text(selector);
    for (const part of parts) assert.ok(text.includes(part), `${selector} reads "${text}", which lacks "${part}"`);
  }

  /** The ends of both axes, as their fields have them. */
  async ranges() {
    return (await this.values("#from-0", "#to-0", "#from-1", "#to-1")).map(Number);
  }

  /** Scrolls to an element, and returns its box in the window. */
  box(selector) {
    return this.page.$eval(selector, (found) => (found.scrollIntoView({ block: "nearest" }), found.getBoundingClientRect().toJSON()));
  }

  /** Clicks, or on a phone taps, a place in the window. */
  async pressAt({ x, y }) {
    await (this.phone && !this.firefox ? this.page.touchscreen.tap(x, y) : this.page.mouse.click(x, y));
    await this.settle();
  }

  async press(selector) {
    const { x, y, width, height } = await this.box(selector);
    // A tap becomes a click only some time after the finger has left.
    await this.page.evaluate(() => void (window.clicked = new Promise((done) => addEventListener("click", () => done(), { once: true }))));
    await this.pressAt({ x: x + width / 2, y: y + height / 2 });
    await this.page.evaluate(() => window.clicked);
    await this.settle();
  }

  /** Presses the row of the tree that ends in a text. */
  async pressRow(text) {
    await this.press(await this.page.$$eval("[role=treeitem]", (rows, text) => `#${rows.find((row) => row.textContent.endsWith(text)).id}`, text));
  }

  async drag(from, to) {
    const { mouse } = this.page;
    await mouse.move(from.x, from.y);
    await mouse.down();
    await mouse.move(to.x, to.y, { steps: 5 });
    await mouse.up();
    await this.settle();
  }

  /** Drags a slider from its middle to one end. */
  async slide(selector, end) {
    const { x, y, width, height } = await this.box(selector);
    await this.drag({ x: x + width / 2, y: y + height / 2 }, { x: end === "right" ? x + width - 1 : x + 1, y: y + height / 2 });
  }

  /** Presses keys such as "Home" or "Alt+ArrowLeft" in an element, or wherever the focus is. */
  async keys(selector, ...chords) {
    const { keyboard } = this.page;
    if (selector) await this.page.focus(selector);
    for (const chord of chords) {
      const [key, modifier] = chord.split(/\+(?=.)/).reverse();
      if (modifier) await keyboard.down(modifier);
      await keyboard.press(key);
      if (modifier) await keyboard.up(modifier);
    }
    await this.settle();
  }

  /** Types over a field's text, and then presses a key. */
  async type(selector, text, key) {
    await this.page.$eval(selector, (field) => (field.focus(), field.select()));
    await this.page.keyboard.type(text);
    if (key) await this.keys("", key);
  }

  async explain(...point) {
    for (const [i, text] of point.entries()) await this.type(`#point-${i}`, text);
    await this.keys("", "Enter");
  }

  labels() {
    return this.page.evaluate(() => window.labels);
  }

  picture() {
    return this.page.$eval("#picture", (canvas) => canvas.toDataURL()).then((url) => createHash("sha1").update(url).digest("hex"));
  }

  /** Reads the map's ticks, and returns a function from two inputs to their place on the canvas. */
  async readAxes() {
    const ticks = (await this.labels()).filter(({ value }) => value !== undefined);
    const lowest = Math.max(...ticks.map(({ top }) => top));
    const lines = [["left", "right"], ["top", "bottom"]].map(([start, end], axis) => {
      const own = ticks.filter(({ top }) => (top > lowest - 1) === (axis === 0));
      const [first, last] = [own[0], own.at(-1)].map((tick) => ({ value: tick.value, at: (tick[start] + tick[end]) / 2 }));
      return (value) => first.at + ((value - first.value) * (last.at - first.at)) / (last.value - first.value);
    });
    return (across, up) => ({ x: lines[0](across), y: lines[1](up) });
  }

  /** Returns the place in the window that the map gives two inputs. */
  async placeOf(across, up) {
    const [box, { x, y }] = [await this.box("#picture"), (await this.readAxes())(across, up)];
    return { x: box.x + x, y: box.y + y };
  }

  /** Returns the red, green and blue at places of the canvas. */
  pixels(places) {
    return this.page.$eval("#picture", (canvas, places) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
      const density = canvas.width / canvas.clientWidth;
      copy.drawImage(canvas, 0, 0);
      return places.map(({ x, y }) => [...copy.getImageData(x * density, y * density, 1, 1).data.slice(0, 3)]);
    }, places);
  }

  async colorAt(across, up) {
    return (await this.pixels([(await this.readAxes())(across, up)]))[0];
  }

  /** Reports whether the map has the colour of a region there, and not hatching. */
  async allows(across, up) {
    return isColorful(await this.colorAt(across, up));
  }

  /** Checks that the map's axes span the given ranges, and that the fields say so. */
  async wantRanges(...ranges) {
    assert.deepEqual(await this.ranges(), ranges);
    const [at, { width, height }] = [await this.readAxes(), await this.box("#picture")];
    const [low, high] = [at(ranges[0], ranges[2]), at(ranges[1], ranges[3])];
    const gaps = [low.x, width - high.x, height - low.y, high.y];
    assert.ok(gaps.every((gap, i) => gap > 0 && gap < [130, 50, 65, 30][i]), `the ends of ${ranges} lie ${gaps} from the edges`);
  }
}

export const isColorful = (color) => Math.max(...color) - Math.min(...color) > 40;

/** Reads a colour that CSS or a canvas gives. */
export const channelsOf = (text) => (text.startsWith("#") ? text.match(/\w\w/g).map((hex) => parseInt(hex, 16)) : text.match(/[\d.]+/g).slice(0, 3).map(Number));
