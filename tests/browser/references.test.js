// The panel of references, and the keys of lists.

import assert from "node:assert/strict";
import {
  arrivesAt,
  assertAccessible,
  eventually,
  goBack,
  keepFromCache,
  nameInCode,
  selectedLines,
  site,
} from "./support/journey.js";
import { lineOfStep, STEPS } from "./support/project.js";

const CALLERS = 12;
const caller = (number) => `/relay/leg${String(number).padStart(2, "0")}.cpp`;
const files = {
  "relay/baton.h": "void pass();\n",
  "relay/guess.py":
    "class Cat:\n    def speak(self): pass\nclass Dog:\n    def speak(self): pass\ndef hear(pet):\n    pet.speak()\n",
  "shapes/src/timer.cpp": "int tick(int count);\nint last = tick(0);\n",
};
for (let leg = 1; leg <= CALLERS; leg++) files[caller(leg)] = `#include "baton.h"\nvoid leg${leg}() { pass(); }\n`;

const { journey, mainJourney } = site({ files });
const LONG = "/xref/shapes/src/long.cpp";

const markedRow = (page) => page.evaluate(() => document.querySelector("#references [aria-current]")?.dataset.index);

async function openReferences(page, text, index) {
  await nameInCode(page, text, index).focus();
  await page.keyboard.press("r");
  await page.locator("#references .row").first().waitFor();
}

mainJourney(
  "the references stay open while keys step through every file",
  "/xref/shapes/src/shape.cpp",
  async (page) => {
    await nameInCode(page, "square").click();
    await eventually(() => page.textContent("#references h2"), "geometry::square");
    await assertAccessible(page);
    const rows = await page.locator("#references .row").evaluateAll((all) => all.map((row) => row.href));
    assert.ok(
      rows.some((url) => url.endsWith("report.cpp#13")) &&
        rows.some((url) => url.includes("odd%20%231%20%3F50%25.cpp")),
    );
    const start = await page.locator("#references .row[aria-current]").count();
    for (const [index, url] of [...rows.entries()].slice(start)) {
      await page.keyboard.press("j");
      await page.waitForURL(url);
      await eventually(() => page.getAttribute("#references [aria-current]", "data-index"), String(index));
      assert.deepEqual(await selectedLines(page), [Number(new URL(url).hash.slice(1))]);
    }
    await page.keyboard.press("j");
    await eventually(() => page.textContent("#toast"), /end of the list/);
    await page.keyboard.press("k");
    await page.waitForURL(rows.at(-2));
    await page.keyboard.press("q");
    await page.reload();
    assert.deepEqual([await page.isVisible("#references"), await page.isVisible("#outline")], [false, true]);
  },
);

journey("a long list of references loads as the reader goes on", LONG, async (page) => {
  await nameInCode(page, "tick", 1).hover();
  await page.keyboard.press("r");
  await eventually(() => page.textContent("#references header"), new RegExp(`${STEPS + 3} references`));
  await page.locator("#references .row").nth(199).click();
  await page.keyboard.press("j");
  await eventually(() => selectedLines(page), [lineOfStep(198) + 9]);
  assert.equal(await page.locator("#references .row").count(), 400);
});

mainJourney("each of ten quick presses of `j` moves a row", "/xref/relay/baton.h", async (page) => {
  await openReferences(page, "pass");
  assert.equal(await markedRow(page), "0");
  for (let press = 0; press < 10; press++) await page.keyboard.press("j");
  await arrivesAt(page, new RegExp(`${caller(10)}#2$`));
  assert.equal(await markedRow(page), "10");
});

journey("keys that are pressed while the next file loads count too", "/xref/relay/baton.h", async (page) => {
  await openReferences(page, "pass");
  let arrive;
  const arrival = new Promise((resolve) => (arrive = resolve));
  await page.route("**/main.js", (route) => arrival.then(() => route.continue()));
  await page.keyboard.press("j");
  await eventually(() => page.textContent("#src"), /leg1\(/);
  for (const key of "jjjk") await page.keyboard.press(key);
  arrive();
  await arrivesAt(page, new RegExp(`${caller(3)}#2$`));
  assert.equal(await markedRow(page), "3");
});

for (const [how, prepare] of [
  ["from the browser's cache", () => {}],
  ["by loading", keepFromCache],
]) {
  mainJourney(`Back ${how} marks the row that it returns to`, "/xref/relay/baton.h", async (page) => {
    await openReferences(page, "pass");
    for (const leg of [1, 2]) {
      await prepare(page);
      await page.keyboard.press("j");
      await arrivesAt(page, new RegExp(caller(leg)));
    }
    for (const row of ["1", "0"]) {
      await goBack(page);
      await eventually(() => markedRow(page), row);
    }
    await page.keyboard.press("j");
    await arrivesAt(page, new RegExp(caller(1)));
  });
}

mainJourney("Back within a file marks the row that it returns to", LONG, async (page) => {
  await openReferences(page, "tick", 1);
  for (const row of [5, 6]) await page.locator("#references .row").nth(row).click();
  await goBack(page);
  assert.equal(await markedRow(page), "5");
  await goBack(page);
  assert.equal(await markedRow(page), undefined);
});

journey("`J` passes over more rows than are loaded", LONG, async (page) => {
  await openReferences(page, "tick", 1);
  await page.locator("#references .row").nth(5).click();
  await page.keyboard.press("J");
  await arrivesAt(page, /timer.cpp#2$/);
  assert.equal(await markedRow(page), String(STEPS + 2));
});

journey("`]` and `[` turn the pages of references", "/references?path=/shapes/src/long.cpp&name=tick", async (page) => {
  await page.keyboard.press("]");
  await arrivesAt(page, /start=200/);
  await page.keyboard.press("[");
  await arrivesAt(page, /start=0/);
});

journey("a list for an ambiguous name says that it is a guess", "/xref/relay/guess.py", async (page) => {
  await openReferences(page, "speak", 0);
  assert.doesNotMatch(await page.textContent("#references header"), /guess/);
  await openReferences(page, "speak", 2);
  await eventually(() => page.textContent("#references header"), /This is a guess/);
  await assertAccessible(page);
  await page.getByRole("link", { name: "See the candidates" }).click();
  await eventually(() => page.textContent(".candidates"), /Cat.*Dog/s);
});
