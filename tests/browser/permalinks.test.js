// Pinning a page, and coming back to it after the source has changed.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { arrivesAt, assertAccessible, clipboard, eventually, selectedLines, site, texts } from "./support/journey.js";

const { journey, server } = site();

async function edit(path, change) {
  const file = join(server.source, path);
  writeFileSync(file, change(readFileSync(file, "utf8")));
  await server.reindex();
}

journey("a pinned range stays, and leads to its lines today", "/xref/shapes/src/shape.cpp#5-6", async (page) => {
  await page.keyboard.press("y");
  const link = await page.inputValue("#pinned-link input");
  await eventually(() => clipboard(page), link);
  await page.click("#pinned-link a:text-is('Copy as Markdown')");
  await eventually(() => clipboard(page), /^\[`\/shapes\/src\/shape.cpp:5-6`\]\(http.*\n\n```/);

  await edit("shapes/src/shape.cpp", (text) => `// One more line.\n${text}`);
  await page.goto(link);
  await eventually(() => selectedLines(page), [5, 6]);
  assert.doesNotMatch(await page.textContent("#src"), /One more line/);
  await assertAccessible(page);
  await page.click("#src a[name='3']");
  await page.click(".banner.pinned a");
  await arrivesAt(page, /\/xref\/shapes\/src\/shape.cpp#4$/);
});

journey("a pinned list shows its changes, and its palette stays in the past", "/search?refs=area", async (page) => {
  await page.click("form.pin button");
  const link = await page.inputValue("#pinned-link input");
  await edit("shapes/src/report.cpp", (text) => `\n${text}\ndouble latecomer(Shape &shape) { return shape.area(); }\n`);
  await page.goto(link);
  assert.deepEqual(await texts(page, "#changes .added .scope"), ["in latecomer()"]);
  await assertAccessible(page);
  await page.keyboard.press("t");
  await page.keyboard.type("report\n");
  await arrivesAt(page, /report.cpp\?at=/);
});

journey(
  "without scripts, the button gives the link and its Markdown",
  "/more/shapes/src/report.cpp?refs=area",
  async (page) => {
    await page.click("form.pin button");
    assert.match(await page.inputValue("#share-markdown"), /^- \[`\/shapes\/src\/report.cpp:\d+`\]/m);
    await page.click("a:text-is('Open it')");
    assert.match(await page.textContent("#more"), /area/);
  },
  { javaScriptEnabled: false },
);

journey("a double click opens one dialog, in which the link gets a title", "/history/shapes/", async (page) => {
  await page.dblclick("form.pin button");
  await page.fill("#pinned-link [aria-label=Title]", "Before the rewrite");
  assert.equal(await page.locator("dialog").count(), 1);
  const plain = await page.inputValue("#pinned-link input");
  await page.keyboard.press("Enter");
  await eventually(async () => (await clipboard(page)) !== plain, true);
  await page.click("#pinned-link a:text-is('Your permalinks')");
  await page.click("a:text-is('Before the rewrite')");
  assert.match(await page.textContent(".banner.pinned"), /Before the rewrite/);
});
