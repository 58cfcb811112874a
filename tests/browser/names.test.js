// Following names: the card and marks.

import assert from "node:assert/strict";
import {
  arrivesAt,
  assertAccessible,
  eventually,
  goBack,
  isOnScreen,
  nameInCode,
  selectedLines,
  site,
  texts,
} from "./support/journey.js";
import { STEPS } from "./support/project.js";

const { journey, mainJourney } = site({
  files: { "jobs/run.py": `class Job:\n class Run:\n  def execute(self):\n${"   self.execute()\n".repeat(80)}` },
});
const REPORT = "/xref/shapes/src/report.cpp";
const LONG = "/xref/shapes/src/long.cpp";

mainJourney("hovering shows a signature and its comment, and marks the other uses", REPORT, async (page) => {
  // Characters of two and four bytes stand before this name.
  await nameInCode(page, "square").hover();
  await eventually(() => page.textContent("#card"), /geometry::square.*double length.*Multiplies a length by itself/s);
  assert.deepEqual(await texts(page, ".same-name"), ["square", "square"]);
  await assertAccessible(page);
  await page.mouse.move(700, 700);
  await page.locator("#card").waitFor({ state: "detached" });
});

journey("locals of one spelling are marked apart", REPORT, async (page) => {
  await nameInCode(page, "total", 1).hover();
  const marked = () =>
    page.locator("#src a:text-is('total')").evaluateAll((all) => all.map((one) => one.matches(".same-name")));
  await eventually(marked, [true, true, true, false, false, false]);
});

mainJourney("a click goes to the definition, and Back returns", REPORT, async (page) => {
  await nameInCode(page, "square").click();
  await arrivesAt(page, /src\/shape.cpp.*#5$/);
  assert.deepEqual(await selectedLines(page), [5]);
  await nameInCode(page, "product", 1).click();
  assert.deepEqual(await selectedLines(page), [6]);
  await goBack(page);
  await eventually(() => selectedLines(page), [5]);
  await goBack(page);
  await arrivesAt(page, /report.cpp$/);
});

journey("a macro's card shows its expansion, and an operator is a name", "/xref/shapes/src/money.cpp", async (page) => {
  await nameInCode(page, "RATE", 1).hover();
  await eventually(() => page.textContent("#card"), /Expands to.*int rate_euro.*Declares rate_euro/s);
  const [left, right] = await Promise.all([1, 2].map((index) => nameInCode(page, "sum", index).boundingBox()));
  await page.mouse.move(700, 700);
  await page.locator("#card").waitFor({ state: "detached" });
  await page.mouse.click((left.x + left.width + right.x) / 2, left.y + left.height / 2);
  await eventually(() => selectedLines(page), [2]);
});

journey("a name opens in a new tab", REPORT, async (page) => {
  const opened = page.context().waitForEvent("page");
  await nameInCode(page, "Circle").click({ modifiers: ["Control"] });
  await arrivesAt(await opened, /include\/shape.h.*#1[46]$/);
  assert.match(page.url(), /report.cpp$/);
});

journey("the menu leads to overrides, callers and a text search", REPORT, async (page) => {
  for (const [entry, shown] of [
    ["Overrides", /Circle::area/],
    ["Callers", /covered/],
    ["Search text", /second\.area/],
  ]) {
    await nameInCode(page, "area").hover();
    await page.keyboard.press("1");
    await page.locator("#card").getByRole("link", { name: entry }).click();
    await arrivesAt(page, /\/(hierarchy|callers|search)\?/);
    assert.match(await page.textContent("main"), shown);
    await goBack(page);
  }
});

journey("the menu offers only the views that a symbol has", REPORT, async (page) => {
  for (const [name, views] of [
    ["square", ["Callers", "Callees"]],
    ["area", ["Callers", "Callees", "Overrides"]],
    ["Shape", ["Members", "Hierarchy"]],
    ["total", []],
  ]) {
    await nameInCode(page, name).focus();
    await page.keyboard.press("1");
    await page.locator("#card").waitFor();
    const labels = await page.locator("#card .actions a").evaluateAll((all) => all.map((one) => one.firstChild.data));
    assert.deepEqual(
      labels.filter((label) => !/Definition|References|Search text|History/.test(label)),
      views,
      name,
    );
    await page.keyboard.press("Escape");
  }
});

journey("a Python method is named with dots", "/xref/jobs/run.py", async (page) => {
  await nameInCode(page, "execute").hover();
  await eventually(() => page.textContent("#card strong"), "Job.Run.execute");
  await page.keyboard.press("r");
  await eventually(() => page.textContent("#references h2"), "Job.Run.execute");
  assert.doesNotMatch(await page.textContent("#references"), /::/);
  await page.keyboard.press("q");
  await page.evaluate(() => scrollTo(0, 400));
  await eventually(() => page.textContent("#scope"), "Job.Run.execute()");
  await page.keyboard.press("o");
  await page.keyboard.type("run.ex");
  assert.deepEqual(await texts(page, "#outline a:visible"), ["execute"]);
  await page.hover("#outline a:visible");
  assert.match(await page.getAttribute("#outline a:visible", "title"), / Job\.Run\.execute$/);
});

mainJourney("the menu works from the keyboard alone", REPORT, async (page) => {
  const focused = () => page.evaluate(() => document.activeElement.firstChild.textContent);
  await nameInCode(page, "square").focus();
  await page.keyboard.press("1");
  await eventually(focused, "Definition");
  await page.keyboard.press("ArrowRight");
  assert.equal(await focused(), "References");
  await page.keyboard.press("Escape");
  assert.equal(await focused(), "square");
  assert.equal(await page.locator("#card").count(), 0);
});

journey("a tree of callers grows as it is opened", REPORT, async (page) => {
  await nameInCode(page, "square").hover();
  await page.keyboard.press("c");
  await arrivesAt(page, /\/callers\?/);
  const node = page.locator(".calls > li", { hasText: "frame" }).locator("details").first();
  await node.locator("summary").first().click();
  await eventually(() => node.textContent(), /main/);
  await assertAccessible(page);
});

journey("names stay marked in their own colours from file to file", REPORT, async (page) => {
  for (const [index, text] of ["square", "area", "outer", "inner", "wheel", "frame"].entries()) {
    await nameInCode(page, text).focus();
    await page.keyboard.press(String(index + 2));
  }
  const colours = await page
    .locator("#src a[data-mark]")
    .evaluateAll((all) => all.map((one) => getComputedStyle(one).backgroundColor));
  assert.equal(new Set(colours).size, 6);
  await assertAccessible(page);
  await page.click("#tree a:text-is('shape.cpp')");
  await eventually(() => texts(page, "#src a[data-mark]"), ["square", "area", "square"]);
  await page.getByRole("button", { name: "Unmark area" }).click();
  assert.deepEqual(await texts(page, "#src a[data-mark]"), ["square", "square"]);
  await page.keyboard.press("8");
  assert.deepEqual(await texts(page, "[data-mark]"), []);
});

journey("`n` and `b` step through a name's uses and round the ends", LONG, async (page) => {
  const isAt = async (index) => {
    const name = nameInCode(page, "tick", index);
    await eventually(() => name.evaluate((link) => link === document.activeElement), true);
    await eventually(() => isOnScreen(name), true);
  };
  await nameInCode(page, "tick").hover();
  for (const [key, index] of [
    ["n", 1],
    ["b", 0],
    ["b", STEPS],
    ["n", 0],
  ]) {
    await page.keyboard.press(key);
    await isAt(index);
  }
});

journey(
  "a lost connection is reported where the answer would be",
  REPORT,
  async (page) => {
    await page.route("**/api/v2/{symbol,references}*", (route) => route.abort());
    await nameInCode(page, "square").hover();
    await eventually(() => page.textContent("#card"), /cannot be reached/);
    await page.keyboard.press("r");
    await eventually(() => page.textContent("#references"), /cannot be reached/);
  },
  { expected: /ERR_FAILED/ },
);
