// History, diffs, blame and the menu of revisions, on a repository with two branches.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PHONE, arrivesAt, assertAccessible, eventually, selectedLines, site, texts } from "./support/journey.js";

const { journey, server } = site();
const FILE = "/tally/count.c";
let isIndexed = false;

/** Opens a page of the repository, which the first journey makes. */
async function open(page, path) {
  if (!isIndexed) {
    const directory = join(server.source, "tally");
    const env = { PATH: process.env.PATH };
    const settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
    const git = (...args) => execFileSync("git", ["-C", directory, ...settings, ...args], { env, stdio: "pipe" });
    const commit = (message, text) => {
      writeFileSync(join(directory, "count.c"), text);
      git("add", "count.c");
      git("commit", "--message", message);
    };
    mkdirSync(directory);
    git("init");
    commit("Count", "int one = 1;\nint two = 3;\n");
    git("branch", "old");
    commit("Count right\n\nTwo was three.", "// Counts.\nint one = 1;\nint two = 2;\n");
    const data = join(server.source, "../data");
    execFileSync(process.env.REFSCOPE, ["index", directory, "--ref", "old", "--data", data], { stdio: "pipe" });
    isIndexed = true;
  }
  await page.goto(server.url + path);
}

journey("the menu of revisions keeps the line", "/", async (page) => {
  await open(page, `/xref${FILE}#3`);
  await page.click("#switcher summary");
  await eventually(() => page.getAttribute("#switcher a:text-is('old')", "href"), /line=3/);
  await page.click("#switcher a:text-is('old')");
  await arrivesAt(page, /count\.c\?rev=old#2$/);
  await eventually(() => selectedLines(page), [2]);
});

journey(
  "a log leads to a diff, and blame to what came before, without scripts",
  "/",
  async (page) => {
    await open(page, `/history${FILE}`);
    await page.click("button:text-is('Compare')");
    await eventually(() => texts(page, ".diff mark"), ["3", "2"]);
    await page.click(".tabs a:text-is('Annotate')");
    await page.locator(".blame .before").last().click();
    await eventually(() => page.textContent("#src"), /int two = 3;/);
  },
  { javaScriptEnabled: false },
);

for (const [screen, settings] of Object.entries({ laptop: {}, phone: PHONE })) {
  journey(
    `history pages are accessible and fit a ${screen}`,
    "/",
    async (page) => {
      for (const path of [`/history${FILE}`, "/commit/tally/?format=s", `/xref${FILE}?a=true`, "/status"]) {
        await open(page, path);
        await assertAccessible(page);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), path);
      }
    },
    settings,
  );
}
