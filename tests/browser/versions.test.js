// Other versions of the code: history, diffs, blame and pinned links.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  arrivesAt,
  assertAccessible,
  clipboard,
  eventually,
  goBack,
  isOnScreen,
  nameInCode,
  selectedLines,
  site,
} from "./support/journey.js";
import { lineOfStep, longFile } from "./support/project.js";

const { journey, server } = site();
const SHAPE = "/xref/shapes/src/shape.cpp";
const LONG = "/xref/shapes/src/long.cpp";

journey("`b` opens blame at the selected line, where names and copying still work", `${SHAPE}#13`, async (page) => {
  await page.keyboard.press("b");
  await arrivesAt(page, /a=true.*#13$/);
  assert.match(await page.innerText(".selected .blame"), /Test Author/);
  await page.keyboard.press("Control+c");
  assert.equal(await clipboard(page), "  return pi * square(radius);\n");
  await nameInCode(page, "radius").hover();
  await eventually(() => page.textContent("#card"), /geometry::Circle::radius/);
  await page.keyboard.press("B");
  await arrivesAt(page, /shape.cpp#13$/);
});

journey("`h` opens the history, and `n` and `b` step through a diff", LONG, async (page) => {
  await page.keyboard.press("h");
  await page.getByRole("button", { name: "Compare" }).click();
  await arrivesAt(page, /\/diff\//);
  for (const [key, step] of [
    ["n", 20],
    ["n", 120],
    ["n", 240],
    ["b", 120],
  ]) {
    await page.keyboard.press(key);
    assert.match(await page.textContent(":focus"), new RegExp(`landmark${step}x`));
  }
  await assertAccessible(page);
});

journey("a commit and an old revision can be read", "/history/shapes/src/shape.cpp", async (page) => {
  await page.getByRole("link", { name: "commit" }).first().click();
  await arrivesAt(page, /\/commit/);
  await assertAccessible(page);
  await goBack(page);
  for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
  await arrivesAt(page, /shape.cpp\?r=/);
  assert.match(await page.textContent("#src"), /pi = 3\.0;/);
  await nameInCode(page, "radius").hover();
  await eventually(() => page.textContent("#card"), /looked up by spelling/);
});

journey("a selection and a function's card lead to the history of their lines", `${SHAPE}#6-7`, async (page) => {
  await nameInCode(page, "square", 1).hover();
  const link = page.locator("#card").getByRole("link", { name: "History" });
  assert.equal(await link.getAttribute("href"), "/history/shapes/src/shape.cpp?lines=5-9");
  await page.keyboard.press("H");
  await arrivesAt(page, /\/history\/shapes\/src\/shape.cpp\?lines=6-7$/);
});

journey(
  "an old revision keeps its own tree, and its line in the current version",
  `/history${SHAPE.slice(5)}`,
  async (page) => {
    await page.locator("#revisions a[href*='/xref/'][href*='r=']").last().click();
    await arrivesAt(page, /shape.cpp\?r=/);
    assert.match(await page.getAttribute("#tree a:text-is('report.cpp')", "href"), /\?r=/);
    await page.click("#src a[name='7']");
    await page.getByRole("link", { name: "Current version" }).click();
    await arrivesAt(page, /shape.cpp#7$/);
  },
);

const line = lineOfStep(100);

journey("`y` gives a link that outlives a change to the file", `${LONG}#${line}-${line + 1}`, async (page) => {
  await page.keyboard.press("y");
  await eventually(() => page.textContent("#pinned-link [role=status]"), /Copied/);
  await assertAccessible(page);
  const link = await clipboard(page);

  writeFileSync(join(server.source, "shapes/src/long.cpp"), `// A new first line.\n${longFile()}`);
  await server.reindex();
  await eventually(async () => (await (await fetch(server.url + LONG)).text()).includes("A new first line"), true);

  await page.goto(link);
  assert.deepEqual(await selectedLines(page), [line, line + 1]);
  assert.match(await page.textContent(".selected"), /step100/);
  assert.equal(await isOnScreen(page.locator(".banner.pinned")), true);
  assert.match(await page.getAttribute("#tree a:text-is('report.cpp')", "href"), /at=/);
  await page.click(".banner.pinned a");
  await arrivesAt(page, new RegExp(`long.cpp#${line + 1}-${line + 2}$`));
  await eventually(() => selectedLines(page), [line + 1, line + 2]);
});

journey("a pinned list of results can be read", "/search?refs=square", async (page) => {
  await page.getByRole("button", { name: "Permalink" }).click();
  await page.goto(await page.inputValue("#pinned-link input"));
  assert.match(await page.textContent("#results"), /square\(inner\)/);
  await assertAccessible(page);
});
