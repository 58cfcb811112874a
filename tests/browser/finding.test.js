// Finding things: the box, the palette, results, and the keys that lead to them.

import assert from "node:assert/strict";
import { arrivesAt, assertAccessible, eventually, selectedLines, site, texts } from "./support/journey.js";
import { lineOfStep } from "./support/project.js";

const { journey } = site();
const focusedText = (page) => page.evaluate(() => document.activeElement.textContent);

journey("`/` leads to the box, which completes a name and searches for it", "/", async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("covere");
  await eventually(async () => (await texts(page, "#suggestions .label"))[0], "covered");
  await assertAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await arrivesAt(page, /query=covered/);
  assert.ok((await texts(page, "a.s b")).includes("covered"));
});

journey("Enter searches for what was typed unless a suggestion was chosen", "/", async (page) => {
  await page.fill("#query", "squar");
  await page.locator("#suggestions [role=option]").first().waitFor();
  await page.keyboard.press("Enter");
  await arrivesAt(page, /query=squar$/);
});

journey("the palette opens files, symbols and lines", "/", async (page) => {
  for (const [key, typed, address] of [
    ["t", "rprt", /src\/report.cpp$/],
    ["s", "Circle", /include\/shape.h#14$/],
    ["t", "src/long.cpp:700:12", /src\/long.cpp#700$/],
    ["Control+k", "@stp77", new RegExp(`long.cpp#${lineOfStep(77)}$`)],
    ["l", "20-22", /long.cpp#20-22$/],
  ]) {
    await page.keyboard.press(key);
    // Enter comes before the answer does.
    await page.keyboard.type(`${typed}\n`);
    await arrivesAt(page, address);
  }
  assert.deepEqual(await selectedLines(page), [20, 21, 22]);
  await page.keyboard.press("t");
  await eventually(() => texts(page, "#palette .label"), ["shape.h", "report.cpp"]);
  await assertAccessible(page);
  await page.keyboard.type("zzqq");
  await eventually(() => page.textContent("#palette [role=status]"), /Nothing/);
});

journey("results are coloured and walked with keys", "/search?refs=square&sort=fullpath", async (page) => {
  const [keyword, line] = await Promise.all(
    ["a.s .k", "a.s"].map((selector) =>
      page
        .locator(selector)
        .first()
        .evaluate((one) => getComputedStyle(one).color),
    ),
  );
  assert.notEqual(keyword, line);
  const rows = await texts(page, "a.s");
  for (const [key, row] of [
    ["j", 0],
    ["j", 1],
    ["j", 2],
    ["k", 1],
    ["k", 0],
  ]) {
    await page.keyboard.press(key);
    assert.equal(await focusedText(page), rows[row]);
  }
  await assertAccessible(page);
  await page.keyboard.press("J");
  assert.equal(await focusedText(page), (await texts(page, ".f > a"))[1]);
  await page.keyboard.press("k");
  await page.keyboard.press("Enter");
  await arrivesAt(page, /shape.h#24$/);
});

journey(
  "a result grows in place until it meets its neighbour",
  "/search?refs=square&path=shape.cpp&xrd=",
  async (page) => {
    const shown = async () => (await texts(page, "#results .l")).map(Number);
    await page.locator("a.s").first().focus();
    await page.keyboard.press("x");
    await eventually(shown, [2, 3, 4, 5, 6, 7, 8, 13]);
    assert.equal(await page.locator(".gap").count(), 1);
    await page.locator(".expand").last().click();
    await eventually(shown, [2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16]);
    await page.locator(".expand").last().click();
    await eventually(
      shown,
      Array.from({ length: 15 }, (_, index) => index + 2),
    );
    assert.equal(await page.locator(".gap").count(), 0);
    await page.click("a.ctx:has-text('never negative')");
    await arrivesAt(page, /shape.cpp#8$/);
  },
);

journey("brackets turn the pages of results", "/search?refs=square&n=2", async (page) => {
  await page.keyboard.press("]");
  await arrivesAt(page, /start=2/);
  await page.keyboard.press("[");
  await eventually(() => page.textContent(".slider .sel"), "1");
});

journey("`?` lists the keys, which can be switched off", "/xref/shapes/", async (page) => {
  await page.keyboard.press("?");
  const listed = await texts(page, "#keys kbd");
  assert.deepEqual(
    [..."/tyb?1278n"].filter((key) => !listed.includes(key)),
    [],
  );
  await assertAccessible(page);
  await page.getByLabel("Use single-key shortcuts").uncheck();
  await page.reload();
  await page.keyboard.press("t");
  assert.equal(await page.locator("dialog").count(), 0);
  await page.keyboard.press("Control+k");
  assert.equal(await page.locator("dialog").count(), 1);
});

journey("the theme follows the system until one is chosen", "/", async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  const dark = await background();
  assert.notEqual(dark, light);
  await page.click("#theme");
  await page.reload();
  assert.equal(await background(), light);
  await page.emulateMedia({ colorScheme: "light" });
  await page.click("#theme");
  assert.equal(await background(), dark);
});
