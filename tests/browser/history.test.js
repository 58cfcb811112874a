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

journey("a listing gains its last commits", "/", async (page) => {
  await open(page, "/xref/tally/");
  await page.click(".last-commit:text-is('Count right')");
  await arrivesAt(page, /\/commit\/tally\//);
});

journey("the menu leads to a comparison, whose diffs arrive and whose names have cards", "/", async (page) => {
  await open(page, `/xref${FILE}`);
  await page.click("#switcher summary");
  await page.click("#switcher a:text-is('Compare…')");
  await page.fill("[name=r1]", "old");
  await page.keyboard.press("Enter");
  await eventually(() => texts(page, ".tally > :is(ins, del)"), ["+2", "−1"]);
  await page.hover(".diff .removed a:text-is('two')");
  await eventually(() => texts(page, "#card .place"), ["Defined in tally/count.c:2"]);
  await page.click("#card .place");
  await arrivesAt(page, /count\.c\?rev=old#2$/);
});

journey("the fields of a log narrow it and keep its lines", "/", async (page) => {
  await open(page, `/history${FILE}?lines=3`);
  await eventually(() => texts(page, ".hunks mark"), ["3", "2"]);
  await page.fill("[name=changed]", "= 2");
  await page.keyboard.press("Enter");
  await arrivesAt(page, /lines=3&changed=%3D\+2/);
  await eventually(() => texts(page, "#revisions .summary"), ["Count right"]);
});

for (const [screen, settings] of Object.entries({ laptop: {}, phone: PHONE })) {
  journey(
    `history pages are accessible and fit a ${screen}`,
    "/",
    async (page) => {
      const questions = [`/history${FILE}?lines=2-3`, "/compare/tally/?r1=old&r2=HEAD", "/xref/tally/"];
      for (const path of [
        ...questions,
        `/history${FILE}`,
        "/commit/tally/?format=s",
        `/xref${FILE}?a=true`,
        "/status",
      ]) {
        await open(page, path);
        await assertAccessible(page);
        assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), path);
      }
    },
    settings,
  );
}
