// Pasting what programs print, and the home page that invites it.

import assert from "node:assert/strict";
import { arrivesAt, eventually, site, texts } from "./support/journey.js";

const { journey } = site();

async function paste(page, text) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

journey("a trace pasted into the box opens its page, and a long one can be pinned", "/", async (page) => {
  const library = Array.from({ length: 150 }, (_, index) => `#${index + 1} 0x7f in wait () from /lib/libc.so.6`);
  await page.click("#query");
  await paste(page, ["#0 0x55 in square (side=2) at /ci/shapes/src/shape.cpp:6", ...library].join("\n"));
  await arrivesAt(page, /\/locate$/);
  await page.click("form.pin button");
  await page.goto(await page.inputValue("#pinned-link input"));
  assert.deepEqual(await texts(page, ".folded summary"), ["150 frames outside the indexed source"]);
  await page.click(".found header a");
  await arrivesAt(page, /shape.cpp\?at=\w+#6$/);
});

journey("the palette takes a code host's line, in this file or another", "/xref/shapes/src/shape.cpp", async (page) => {
  await page.keyboard.press("t");
  await page.keyboard.type("#L6\n");
  await arrivesAt(page, /shape.cpp#6$/);
  await page.keyboard.press("t");
  await page.keyboard.type("src/report.cpp#L3-L4\n");
  await arrivesAt(page, /report.cpp#3-4$/);
});

journey("the fields stay folded until they are asked for, and then stay open", "/", async (page) => {
  assert.equal(await page.isVisible("#sbox"), false);
  await page.click("#advanced summary");
  await page.reload();
  await eventually(() => page.isVisible("#sbox"), true);
});
