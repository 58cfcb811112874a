// Choosing among more projects than a page lists.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { arrivesAt, eventually, site, texts } from "./support/journey.js";

const { journey, server } = site();

async function open(page, path) {
  const root = join(server.source, "../many");
  for (let number = 100; number < 160; number++) {
    mkdirSync(join(root, `part${number}`), { recursive: true });
    writeFileSync(join(root, `part${number}`, "a.c"), "int common;\nint twice = common + common;\n");
  }
  const data = join(server.source, "../data");
  execFileSync(process.env.REFSCOPE, ["index", "--source", root, "--data", data], { stdio: "pipe" });
  await page.goto(server.url + path);
}

journey("the home page filters its projects as one types", "/", async (page) => {
  await open(page, "/");
  await page.fill("#project-filter input[type=search]", "T157");
  await eventually(async () => assert.deepEqual(await texts(page, ".cards .name"), ["part157"]));
});

journey("the form finds another project, and keeps the one that is chosen", "/", async (page) => {
  await open(page, "/search?refs=common&project=part150");
  await page.click("#advanced summary");
  await page.getByLabel("Find other projects").fill("159");
  await eventually(async () => assert.deepEqual(await texts(page, "#project option"), ["part150", "part159"]));
  await page.selectOption("#project", ["part150", "part159"]);
  await page.click("#sbox .actions button");
  await arrivesAt(page, /project=part150&project=part159/);
});

journey(
  "without scripts the picker is the home page, which keeps the search",
  "/",
  async (page) => {
    await open(page, "/search?refs=common");
    await page.click("#advanced summary");
    await page.click("#sbox .picker");
    await page.click(".projects .slider a:text('Next')");
    await page.selectOption("#project", "part159");
    assert.equal(await page.inputValue("#sbox [name=refs]"), "common");
  },
  { javaScriptEnabled: false },
);

journey("a long list of references starts with its first rows, and fills in", "/", async (page) => {
  const root = join(server.source, "../wide");
  mkdirSync(root, { recursive: true });
  writeFileSync(join(root, "z.h"), "int pulse(void);\n");
  for (let number = 100; number < 160; number++) {
    writeFileSync(join(root, `${number}.c`), `#include "z.h"\nvoid f${number}(void) {${" pulse();".repeat(9)} }\n`);
  }
  execFileSync(process.env.REFSCOPE, ["index", root, "--data", join(server.source, "../data")], { stdio: "pipe" });
  const first = await page.goto(`${server.url}/references?path=/wide&name=pulse`);
  assert.match(await first.text(), /or more/);
  await eventually(async () => assert.match(await page.textContent("#results .pagetitle"), /of 541\.$/));
  assert.equal(await page.locator(".whole-list").count(), 0);
});
