// What scripts add to a result page, and where its lines lead.

import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { arrivesAt, eventually, selectedLines, site, texts } from "./support/journey.js";

const { server, journey } = site();

journey("a total that the first page left open is filled in", "/", async (page) => {
  const directory = join(server.source, "shapes", "hay");
  mkdirSync(directory);
  for (let number = 0; number < 400; number++) {
    writeFileSync(join(directory, `${number}.txt`), `straw number ${number}\n`);
  }
  await server.reindex();
  const reply = await page.goto(`${server.url}/search?code=straw+number`);
  assert.match(await reply.text(), /or more/);
  await eventually(() => page.textContent(".pagetitle"), /of 400\) sorted/);
  assert.deepEqual([...new Set(await texts(page, "#facets .count"))], ["400"]);
});

journey("a directory's pager stands under its listing", "/xref/shapes/src/?start=1", async (page) => {
  const [listing, pager] = await Promise.all(["#dirlist", ".slider"].map((part) => page.locator(part).boundingBox()));
  assert.equal(pager.x, listing.x);
});

journey("a link to a line of Markdown opens its source", "/xref/shapes/README.md#3", async (page) => {
  await arrivesAt(page, /source=true#3$/);
  await eventually(() => selectedLines(page), [3]);
});
