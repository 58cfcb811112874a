// Members, paths and their pictures.

import assert from "node:assert/strict";
import { arrivesAt, assertAccessible, eventually, PHONE, site, texts } from "./support/journey.js";

const { journey } = site();
const about = (page, name) => `/${page}?path=/shapes/&name=${name}`;

journey(
  "members are filtered as one types, and Back keeps the filter",
  about("members", "geometry::Circle"),
  async (page) => {
    const names = () => texts(page, ".members li b");
    assert.deepEqual(await names(), ["Circle", "area", "radius", "area"]);
    await assertAccessible(page);
    await page.getByLabel("Filter the members").pressSequentially("surface");
    await eventually(names, ["area"]);
    await eventually(() => page.url(), /words=surface$/);
    assert.deepEqual(await texts(page, ".members .badge"), ["pure", "overridden in Circle"]);
    await page.locator(".members a.signature").click();
    await arrivesAt(page, /shape.h#11$/);
    await page.goBack({ waitUntil: "commit" });
    await eventually(names, ["area"]);
  },
);

journey(
  "a path is asked for on the callees' page, and its boxes open the code",
  about("callees", "main"),
  async (page) => {
    await page.getByLabel("The other function").fill("square");
    await page.keyboard.press("Enter");
    await arrivesAt(page, /\/paths\?/);
    assert.deepEqual(await texts(page, ".picture text"), ["main", "frame", "geometry::square"]);
    await assertAccessible(page);
    await page.locator(".picture a", { hasText: "frame" }).click();
    await arrivesAt(page, /report.cpp#11$/);
  },
);

journey("an override's name opens its code", about("hierarchy", "geometry::Shape::area"), async (page) => {
  await page.locator(".hierarchy code").click();
  await arrivesAt(page, /shape.cpp#11$/);
});

for (const path of [
  about("hierarchy", "geometry::Shape"),
  about("members", "geometry::Circle"),
  about("paths", "main&to=square"),
]) {
  journey(
    `${path} fits a phone`,
    path,
    async (page) => {
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
      await assertAccessible(page);
    },
    PHONE,
  );
}
