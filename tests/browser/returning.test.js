// Jumps, and what Back finds after them.

import assert from "node:assert/strict";
import {
  arrivesAt,
  clickInPlace,
  eventually,
  goBack,
  isOnScreen,
  keepFromCache,
  nameInCode,
  selectedLines,
  site,
} from "./support/journey.js";
import { lineOfStep } from "./support/project.js";

const { journey, mainJourney } = site();
const LONG = "/xref/shapes/src/long.cpp";
const REPORT = "/xref/shapes/src/report.cpp";
const LINE = lineOfStep(300) + 9;

/** How many functions are folded, and the height of `LINE` in the window. */
const view = (page) =>
  page.evaluate((line) => {
    const top = document.querySelector(`#src a[name="${line}"]`).getBoundingClientRect().top;
    return { folds: document.querySelectorAll(".fold-note").length, top: Math.round(top) };
  }, LINE);

const markPage = (page) => page.evaluate(() => (window.isMarked = true));
const isSamePage = (page) => page.evaluate(() => window.isMarked === true);

/** Folds everything, goes to `LINE`, and reads on a little. */
async function settleDown(page) {
  await page.keyboard.press("Z");
  await page.keyboard.press("l");
  await page.keyboard.type(`${LINE}\n`);
  await eventually(() => selectedLines(page), [LINE]);
  await page.evaluate(async () => {
    for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame).then(() => scrollBy(0, -7));
  });
  await markPage(page);
  return view(page);
}

mainJourney("a jump within a file loads nothing, and Back finds the place and the folds", LONG, async (page) => {
  const left = await settleDown(page);
  await clickInPlace(page.locator("#src .selected a:text-is('tick')"));
  await eventually(() => selectedLines(page), [1]);
  assert.equal(await isSamePage(page), true);
  assert.equal(await isOnScreen(nameInCode(page, "tick")), true);
  await page.keyboard.press("Z");
  const height = await page.evaluate(() => scrollY);
  await goBack(page);
  await eventually(() => view(page), left);
  assert.deepEqual(await selectedLines(page), [LINE]);
  await goBack(page, 1);
  await eventually(() => page.evaluate(() => scrollY), height);
  assert.equal((await view(page)).folds, 0);
});

for (const isCached of [true, false]) {
  mainJourney(
    `Back to a page that was ${isCached ? "cached" : "dropped"} finds the place and the folds`,
    LONG,
    async (page) => {
      const left = await settleDown(page);
      if (!isCached) await keepFromCache(page);
      await clickInPlace(page.locator("#tree a:text-is('report.cpp')"));
      await arrivesAt(page, /report.cpp$/);
      await goBack(page);
      await eventually(() => view(page), left);
      assert.equal(await isSamePage(page), isCached);
    },
  );
}

mainJourney("a reload, and Back from a typed fragment, keep the place and the folds", LONG, async (page) => {
  const left = await settleDown(page);
  await page.reload();
  await eventually(() => view(page), left);
  await page.evaluate(() => (location.hash = "40"));
  await eventually(() => selectedLines(page), [40]);
  await goBack(page);
  await eventually(() => view(page), left);
});

journey("the card's links stay on a page of blame", `${REPORT}?a=true`, async (page) => {
  await markPage(page);
  for (const name of [/^Definition/, /^Defined in/]) {
    await nameInCode(page, "covered", 1).focus();
    await page.keyboard.press("1");
    await page.locator("#card").getByRole("link", { name }).click();
    await eventually(() => page.textContent("#src .selected"), /double covered/);
    assert.equal(await isSamePage(page), true);
    await goBack(page);
  }
});

mainJourney(
  "opened callers are still open after Back",
  "/callers?path=/shapes/src/shape.cpp&name=geometry::square",
  async (page) => {
    const outer = page.locator("main li", { hasText: "frame" }).locator("details").first();
    await outer.locator("summary").first().click();
    await outer.locator("details summary").first().click();
    await eventually(() => outer.textContent(), /No callers/);
    await keepFromCache(page);
    await markPage(page);
    await outer.locator(".function a").first().click();
    await arrivesAt(page, /report.cpp/);
    await goBack(page);
    await eventually(() => outer.innerText(), /main.*No callers/s);
    assert.equal(await page.locator("main details[open]").count(), 2);
    assert.equal(await isSamePage(page), false);
  },
);
