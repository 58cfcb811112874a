// Reading one file: lines, copying, folds, wrapping and the panes around it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  arrivesAt,
  assertAccessible,
  clickInPlace,
  clipboard,
  eventually,
  goBack,
  isOnScreen,
  nameInCode,
  selectedLines,
  site,
  texts,
} from "./support/journey.js";
import { lineOfStep, longFile } from "./support/project.js";

const { journey, mainJourney } = site();
const SHAPE = "/xref/shapes/src/shape.cpp";
const LONG = "/xref/shapes/src/long.cpp";
const shapeLines = readFileSync(new URL("fixtures/shapes/src/shape.cpp", import.meta.url), "utf8").split(/(?<=\n)/);

const number = (page, line) => page.locator(`#src a[name="${line}"]`);
const isFolded = (page, line) => number(page, line).evaluate((link) => link.closest("[hidden]") !== null);

mainJourney("a click selects a line and a shift-click a range, in either direction", SHAPE, async (page) => {
  await number(page, 7).click();
  assert.deepEqual(await selectedLines(page), [7]);
  await number(page, 9).click({ modifiers: ["Shift"] });
  assert.match(page.url(), /#7-9$/);
  await number(page, 5).click({ modifiers: ["Shift"] });
  assert.match(page.url(), /#5-7$/);
  await page.reload();
  assert.deepEqual(await selectedLines(page), [5, 6, 7]);
  await assertAccessible(page);
});

journey("every form of fragment leads to its line", "/", async (page) => {
  const [site, line] = [page.url().slice(0, -1), lineOfStep(380)];
  for (const [ending, lines] of [
    [`#${line}`, [line]],
    [`#${line}-${line + 1}`, [line, line + 1]],
    [`#L${line + 1}-L${line}`, [line, line + 1]],
    ["#step380", [line]],
    [`?h=${line}`, [line]],
  ]) {
    await page.goto("about:blank");
    await page.goto(site + LONG + ending);
    assert.deepEqual(await selectedLines(page), lines, ending);
    await eventually(() => isOnScreen(number(page, line)), true);
  }
  await page.goto(`${site}/xref/shapes/src/report.cpp#main`);
  assert.deepEqual(await selectedLines(page), [17]);
  await page.goto(`${site}${SHAPE}#99`);
  await eventually(() => page.textContent("#toast"), /no line 99/);
  await page.goto(`${site}${SHAPE}#nosuch`);
  await eventually(() => page.textContent("#toast"), /no line or definition “nosuch”/);
});

mainJourney("copied code is the file's own text", SHAPE, async (page) => {
  await page.locator(".fold").last().click();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  assert.equal(await clipboard(page), shapeLines.join(""));
});

mainJourney("lines that are selected after a find are copied, and not the word", SHAPE, async (page) => {
  // This selects the word, as closing the find bar does.
  assert.equal(await page.evaluate(() => window.find("radius")), true);
  await number(page, 6).click();
  await number(page, 8).click({ modifiers: ["Shift"] });
  await page.keyboard.press("Control+c");
  assert.equal(await clipboard(page), shapeLines.slice(5, 8).join(""));
});

mainJourney("selected lines are copied across chunks", `${LONG}#250-800`, async (page) => {
  await page.keyboard.press("Control+c");
  assert.equal(
    await clipboard(page),
    longFile()
      .split(/(?<=\n)/)
      .slice(249, 800)
      .join(""),
  );
});

mainJourney("a function folds, and opens for a jump into it", SHAPE, async (page) => {
  await page.getByRole("button", { name: "Body of square" }).click();
  assert.deepEqual(await Promise.all([5, 6, 8, 9].map((line) => isFolded(page, line))), [false, true, true, false]);
  const [head, brace] = [await number(page, 5).boundingBox(), await number(page, 9).boundingBox()];
  assert.equal(brace.y - head.y, head.height);
  await assertAccessible(page);
  await page.evaluate(() => (location.hash = "8"));
  await eventually(() => isFolded(page, 8), false);
  await page.keyboard.press("z");
  assert.equal(await isFolded(page, 8), true);
  await page.getByRole("button", { name: "3 lines" }).click();
  assert.equal(await isFolded(page, 8), false);
});

journey("the browser's find reaches text that is far away and folded", LONG, async (page) => {
  const line = lineOfStep(230) + 8;
  await page.keyboard.press("Z");
  assert.equal(await isFolded(page, line), true);
  // A text fragment runs the same search as the find bar, which a test cannot open.
  await page.goto(`${page.url()}#:~:text=landmark230x`);
  await eventually(() => isOnScreen(number(page, line)), true);
  assert.equal(await isFolded(page, lineOfStep(229) + 8), true);
});

mainJourney("Ctrl+F in a long file finds text that is far away, folded or off to the side", LONG, async (page) => {
  const status = () => page.textContent("#find [role=status]");
  const shownMatch = () =>
    page.evaluate(() => {
      const [range] = CSS.highlights.get("current-match");
      const { x, y, width, height } = range.getBoundingClientRect();
      return document.elementFromPoint(x + width / 2, y + height / 2).contains(range.startContainer) && String(range);
    });
  await page.keyboard.press("Z");
  await page.keyboard.press("Control+f");
  await page.keyboard.type("LANDMARK41");
  await eventually(status, "1 of 11");
  await page.keyboard.press("Shift+Enter");
  await eventually(status, "11 of 11");
  await eventually(shownMatch, "landmark41");
  assert.equal(await isOnScreen(number(page, lineOfStep(419) + 8)), true);
  await assertAccessible(page);
  for (const [typed, count] of [
    ["int step300(int", "1 of 1"],
    ["5000", "No match"],
    ["x" + " wide".repeat(80), "1 of 1"],
  ]) {
    await page.fill("#find input", typed);
    await eventually(status, count);
  }
  await page.fill("#find input", "wide");
  await page.keyboard.press("Shift+Enter");
  await eventually(status, "80 of 80");
  await eventually(shownMatch, "wide");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+c");
  assert.equal(await clipboard(page), "wide");
});

journey("a far line is on screen before its file has arrived, and stays where it is", "/", async (page) => {
  const line = lineOfStep(300);
  let arrive;
  const arrival = new Promise((resolve) => (arrive = resolve));
  // The parser waits at a script, as it would for a slow network.
  await page.route("**/hold.js", (route) => arrival.then(() => route.fulfill({ contentType: "text/javascript" })));
  await page.route(`**${LONG}`, async (route) => {
    const response = await route.fetch();
    await route.fulfill({
      response,
      body: (await response.text()).replace("<pre>", '<script src="hold.js"></script><pre>'),
    });
  });
  await page.goto(`${new URL(LONG, page.url())}#${line}`, { waitUntil: "commit" });
  await eventually(() => isOnScreen(page.locator("#excerpt a:text-is('step300')")), true);
  const early = await page.locator("#excerpt .awaited").boundingBox();
  arrive();
  await page.locator("#excerpt").waitFor({ state: "detached" });
  assert.deepEqual(await selectedLines(page), [line]);
  await eventually(() => number(page, line).boundingBox(), early);
});

journey("every part of a long file is built without being visited", LONG, async (page) => {
  await eventually(() => page.locator("#src :is(.l, .hl)").count(), longFile().split("\n").length - 1);
  assert.equal(await page.evaluate(() => window.find("landmark380x")), true);
});

mainJourney("long lines scroll sideways or wrap, and the choice lasts", LONG, async (page) => {
  const overflows = () => page.locator("#src pre").evaluate((pre) => pre.scrollWidth > pre.clientWidth);
  await eventually(overflows, true);
  await page.locator("#sideways:visible").evaluate((bar) => (bar.scrollLeft = 1300));
  await eventually(() => page.locator("#src pre").evaluate((pre) => pre.scrollLeft), 1300);
  await eventually(() => isOnScreen(number(page, 12)), true);
  await page.evaluate(() => scrollTo(0, 256 * 20));
  await eventually(() => isOnScreen(number(page, 270)), true);
  await page.evaluate(() => scrollTo(0, 0));
  await page.keyboard.press("w");
  await eventually(overflows, false);
  await page.reload();
  assert.equal(await page.getAttribute("#wrap", "aria-pressed"), "true");
  assert.equal(await overflows(), false);
});

mainJourney("the sticky line and the outline follow the reader", LONG, async (page) => {
  assert.equal(await page.isVisible("#scope"), false);
  await number(page, lineOfStep(150) + 3).evaluate((link) => scrollBy(0, link.getBoundingClientRect().top - 110));
  await eventually(() => page.textContent("#scope"), "engine::Machine::step150()");
  await eventually(() => texts(page, "#outline [aria-current]"), ["step150"]);
  assert.equal(await isOnScreen(page.locator("#outline [aria-current]")), true);
  await clickInPlace(page.locator("#scope a"));
  assert.deepEqual(await selectedLines(page), [lineOfStep(150)]);
});

mainJourney("the outline filters, and Back undoes its jump", LONG, async (page) => {
  await page.evaluate(() => scrollTo(0, 900));
  await page.keyboard.press("o");
  await page.keyboard.type("nothing");
  assert.match(await page.textContent("#outline [role=status]"), /No definition/);
  await page.fill("#outline-filter", "STEP 123");
  assert.deepEqual(await texts(page, "#outline a:visible"), ["step123"]);
  await page.keyboard.press("Enter");
  await eventually(() => isOnScreen(nameInCode(page, "step123")), true);
  await goBack(page);
  await eventually(() => page.evaluate(() => scrollY), 900);
  await eventually(() => selectedLines(page), []);
});

mainJourney("the tree opens at the file, leads to others, and can be put away", SHAPE, async (page) => {
  await eventually(() => texts(page, "#tree [aria-current]"), ["shape.cpp"]);
  await page.click("#tree summary:text-is('include')");
  await page.click("#tree a:text-is('shape.h')");
  await arrivesAt(page, /\/xref\/shapes\/include\/shape.h$/);
  await page.keyboard.press("f");
  await page.reload();
  assert.equal(await page.isVisible("#tree"), false);
  await page.click(".crumbs a:text-is('include')");
  await arrivesAt(page, /\/xref\/shapes\/include\/$/);
});

journey("`a` switches between a header and its source", SHAPE, async (page) => {
  await page.keyboard.press("a");
  await arrivesAt(page, /include\/shape.h/);
});

journey("invisible characters are named and turn nothing round", "/xref/shapes/src/hidden.c", async (page) => {
  const labels = page.locator(".inv").evaluateAll((all) => all.map((one) => getComputedStyle(one, "::before").content));
  assert.deepEqual(await labels, ['"U+202E"', '"U+200B"']);
  const [first, second] = await Promise.all([0, 1].map((index) => page.locator(".inv").nth(index).boundingBox()));
  assert.ok(second.x - (first.x + first.width) > 30, "the word between them is still between them");
});
