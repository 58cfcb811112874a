// Every kind of page and state, in both themes, on a laptop and on a phone.

import assert from "node:assert/strict";
import {
  arrivesAt,
  assertAccessible,
  eventually,
  isOnScreen,
  LAPTOP,
  nameInCode,
  PHONE,
  selectedLines,
  site,
} from "./support/journey.js";
import { lineOfStep } from "./support/project.js";

const { journey, server } = site();
const AREA = "path=/shapes/include/shape.h&line=11&column=18";
const SQUARE = "path=/shapes/src/shape.cpp&line=5&column=8";

/** A name, an address, text that the page must show, and its status if that is not 200. */
const PAGES = [
  ["home", "/", /shapes/],
  ["help", "/help", /Searching/],
  ["a directory", "/xref/shapes/", /Areas of plane figures/],
  ["an empty project", "/xref/vacant/", /An empty project.*vacant has no files/s, 404],
  ["source", "/xref/shapes/include/shape.h#11", /virtual double area/],
  ["Markdown", "/xref/shapes/docs/guide.md", /Derive from/],
  ["a binary file", "/xref/shapes/docs/table.bin", /Binary file.*Download/s],
  ["an empty file", "/xref/shapes/docs/empty.txt", /Empty file/],
  ["a missing file", "/xref/shapes/old/report.cpp", /shapes\/src\/report.cpp/, 404],
  ["results", "/search?query=square", /in frame\(\)/],
  ["no results", "/search?full=squarre", /did you mean square/],
  ["a query error", "/search?full=(square", /cannot run/, 400],
  ["matching lines", "/more/shapes/src/report.cpp?refs=total", /Lines Matching/],
  ["references", `/references?${SQUARE}`, /square\(inner\)/],
  ["narrowed callers", `/callers?${SQUARE}&filter=report&tests=hide`, /Hide tests/],
  ["a trace", "/locate?text=at+src/shape.cpp:5:8%0Aat+f+(node:fs:1:2)%0Aat+src/report.cpp:3:1", /frames found/],
  ["places offered for a name", "/search?query=Circle::area&xrd=1", /As a name/],
  ["one's permalinks", "/pins", /None yet/],
  ["callees", "/callees?path=/shapes/src/report.cpp&line=17&column=5", /covered/],
  ["overrides", `/hierarchy?${AREA}`, /Circle::area/],
  ["includers", "/includers?path=/shapes/include/shape.h", /report.cpp/],
  ["history", "/history/shapes/src/shape.cpp", /Make pi more precise/],
  ["blame", "/xref/shapes/src/shape.cpp?a=true", /3.14159/],
];

for (const [name, path, text, status] of PAGES) {
  const check = async (page) => {
    assert.match(await page.textContent("main"), text);
    for (const { viewport } of [LAPTOP, PHONE]) {
      await page.setViewportSize(viewport);
      const overflow = () => page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);
      await eventually(overflow, 0);
      await assertAccessible(page);
    }
  };
  journey(`${name}, on a laptop and a phone`, path, check, { expected: status && new RegExp(`status of ${status}`) });
}

journey(
  "Markdown has working links and images, runs nothing, and switches to its source",
  "/xref/shapes/README.md",
  async (page) => {
    assert.equal(await page.locator(".markdown script").count(), 0);
    assert.equal(await page.getByAltText("A circle").evaluate((image) => image.naturalWidth), 80);
    await page.getByRole("link", { name: "the guide" }).click();
    await arrivesAt(page, /\/xref\/shapes\/docs\/guide.md$/);
    await page.click(".tabs a:text-is('Source')");
    await eventually(() => page.textContent("#src"), /# Guide/);
  },
);

journey("an image is shown", "/xref/shapes/docs/pixel.png", async (page) => {
  assert.equal(await page.locator(".image img").evaluate((image) => image.naturalWidth), 1);
});

journey(
  "a repository's HTML and SVG never run",
  "/",
  async (page) => {
    for (const path of [
      "/xref/shapes/docs/page.html",
      "/raw/shapes/docs/page.html",
      "/raw/shapes/docs/circle.svg",
      "/image/shapes/docs/circle.svg",
    ]) {
      assert.equal((await page.goto(server.url + path)).status(), 200);
      assert.equal(await page.locator("[data-ran]").count(), 0, path);
    }
  },
  { expected: /Blocked script execution|Content Security Policy/ },
);

journey(
  "on a phone, panes are drawers and a tap opens a name's card",
  "/xref/shapes/src/long.cpp",
  async (page) => {
    await page.getByRole("button", { name: "Outline" }).tap();
    await page.locator("#outline a:text-is('step30')").tap();
    assert.equal(await page.isVisible("#outline"), false);
    assert.deepEqual(await selectedLines(page), [lineOfStep(30)]);
    await eventually(() => isOnScreen(nameInCode(page, "step30")), true);
    await page.getByRole("button", { name: "File tree" }).tap();
    await page.locator("#tree a:text-is('report.cpp')").tap();
    await arrivesAt(page, /report.cpp$/);
    await nameInCode(page, "area").tap();
    await page.locator("#card").getByRole("link", { name: "References" }).tap();
    await page.locator("#references .row").first().waitFor();
    await assertAccessible(page);
    await page.getByRole("button", { name: "Next reference" }).tap();
    await arrivesAt(page, /#\d+$/);
    await eventually(() => isOnScreen(page.locator(".selected :is(.l, .hl)")), true);
  },
  PHONE,
);
