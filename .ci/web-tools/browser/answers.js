import assert from "node:assert/strict";

/** Runs in the page. The points are many and long, so they are put in the form and not typed. */
function askAll(points) {
  const find = (selector) => document.querySelector(selector);
  return points.map((point) => {
    point.forEach((text, i) => (find(`#point-${i}`).value = text));
    find("#point").requestSubmit();
    return {
      values: [...document.querySelectorAll("#answer data")].map((item) => Number(item.value)),
      place: find("#answer > :first-child").className,
      node: find("[aria-selected=true]").id,
    };
  });
}

export default (test, { firefox }) => {
  test("answers and paths equal eval's", async (reader) => {
    const pages = Object.entries(reader.evaluated).filter(([name]) => name !== "colors");
    assert.ok(pages.length > 20);
    // Firefox gets one page for each final step, and those that need the most digits.
    const few = ["half open", "line", "unbounded", "integer", "near tie", "on moved rules", "simplified"];
    for (const [name, wanted] of pages.filter(([name]) => !firefox || few.includes(name))) {
      await reader.open(name);
      const answers = await reader.page.evaluate(askAll, wanted.map(({ point }) => point));
      wanted.forEach(({ point, values, slack, inside, node }, k) => {
        const near = answers[k].values.map((value, i) => (Math.abs(value - values[i]) <= slack ? values[i] : value));
        assert.deepEqual({ name, point, ...answers[k], values: near }, { name, point, values, place: inside ? "inside" : "outside", node: `node-${node}` });
      });
      await reader.press("#view-surface"); // which must draw without an error
    }
  });
};
