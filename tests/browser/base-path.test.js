// Under a base path, where a journey fails on any request that leaves it, with scripts and without.

import assert from "node:assert/strict";
import { arrivesAt, eventually, isOnScreen, nameInCode, site, texts } from "./support/journey.js";
import { lineOfStep } from "./support/project.js";

const { journey, server } = site({ basePath: "/source" });
const UNSCRIPTED = { javaScriptEnabled: false };

journey("scripts keep to the base path", "/", async (page) => {
  await page.keyboard.press("t");
  await page.keyboard.type("report\n");
  await arrivesAt(page, /\/source\/xref\/shapes\/src\/report.cpp$/);
  await eventually(() => texts(page, "#tree [aria-current]"), ["report.cpp"]);
  await nameInCode(page, "square").hover();
  await page.keyboard.press("r");
  await page.locator("#references .row").first().waitFor();
  await nameInCode(page, "Circle").hover();
  await page.locator("#card").waitFor();
  const addresses = await page.locator("a[href]").evaluateAll((all) => all.map((link) => link.href));
  assert.deepEqual(
    addresses.filter((address) => !address.startsWith(`${server.url}/`)),
    [],
  );
  await page.keyboard.press("y");
  await page.goto(await page.inputValue("#pinned-link input"));
  assert.match(await page.textContent("#src"), /double frame/);
});

journey(
  "without scripts, one can browse, search and follow names",
  "/",
  async (page) => {
    await page.click(".cards a:text-is('shapes')");
    await page.click("#dirlist a[href^='src/']");
    await page.click("#dirlist a:text-is('report.cpp')");
    assert.deepEqual(await texts(page, ":is(.js, #tree, #scope):visible"), []);
    await nameInCode(page, "square").click();
    await arrivesAt(page, /shape.cpp.*#5$/);
    await nameInCode(page, "square").click();
    await page.click("a.s:has-text('square(inner)')");
    await arrivesAt(page, /report.cpp#13$/);
    await page.fill("#query", "landmark380x");
    await page.keyboard.press("Enter");
    await page.click("a.s");
    await eventually(() => isOnScreen(page.locator(`#src a[name="${lineOfStep(380) + 8}"]`)), true);
    await page.click("#outline a:text-is('step3')");
    await eventually(() => isOnScreen(nameInCode(page, "step3")), true);
  },
  UNSCRIPTED,
);

journey(
  "without scripts, the form of fields searches",
  "/",
  async (page) => {
    await page.click("#advanced summary");
    await page.fill("#sbox [name=refs]", "area");
    await page.click("#sbox button");
    await arrivesAt(page, /\/source\/search\?.*refs=area/);
    assert.ok((await texts(page, ".f > a")).includes("report.cpp"));
  },
  UNSCRIPTED,
);
