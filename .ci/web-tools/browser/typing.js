import assert from "node:assert/strict";

const isInvalid = (reader, selector) => reader.page.$eval(selector, (field) => field.ariaInvalid === "true");

export default (test) => {
  test("every field takes fractions and the page's minus sign", async (reader) => {
    await reader.open("xor");
    await reader.explain("1/3", "−2/3");
    await reader.wantText("#answer", "y0 = 1");
    await reader.explain("0,5", " ２.5e−1 ");
    await reader.wantText("#answer", "y0 = 0.25");
    await reader.open("sliders");
    await reader.type("#from-0", "−1/2", "Enter");
    await reader.wantRanges(-0.5, 0.6, -0.07, 0.07);
    await reader.type("#value-2", "−3/2", "Enter");
    assert.match(await reader.link(), /at\.c=-3\/2/);
    assert.equal(await reader.page.$eval("#slider-2", (slider) => slider.value / slider.max), 0.25);
  });

  test("every field refuses what eval refuses, and the map stays", async (reader) => {
    await reader.open("sliders");
    const first = await reader.picture();
    for (const [selector, warning] of [["#point-0", "#point-fault"], ["#to-0", "#controls"], ["#value-2", "#controls"]]) {
      for (const [text, reason] of [["1e400", "too large"], ["1/0", "divides by zero"], ["0x1", "not a number"], ["1,234", "thousands"]]) {
        await reader.type(selector, text, "Enter");
        await reader.wantText(warning, reason);
        assert.ok(await isInvalid(reader, selector));
      }
      assert.deepEqual([await reader.picture(), await reader.text("#answer"), await reader.link()], [first, "", ""]);
      await reader.press("#reset");
      assert.ok(!(await isInvalid(reader, selector)));
    }
  });

  test("a slider's field refuses what the slider cannot show", async (reader) => {
    await reader.open("grid");
    for (const [text, reason] of [["9", "between -4 and 4"], ["1/2", "whole number"]]) {
      await reader.type("#value-2", text, "Enter");
      await reader.wantText("#controls", reason);
    }
    await reader.keys("", "Escape");
    assert.deepEqual(await reader.values("#value-2", "#slider-2"), ["0", "4"]);
  });

  test("a float32 bound is short, and a slider's end lies in the domain", async (reader) => {
    await reader.open("sliders");
    assert.deepEqual(await reader.values("#from-0", "#to-0"), ["-1.2", "0.6"]);
    await reader.keys("#slider-3", "End");
    assert.deepEqual(await reader.values("#value-3"), ["0.6999999"]);
    assert.ok(await reader.allows(-0.33, 0.011));
    await reader.explain("0.60000002", "0", "0", "0");
    assert.equal(await reader.text("#answer > :first-child"), "Inside the domain.");
  });
};
