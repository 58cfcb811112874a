// Opening a line in the reader's editor.

import assert from "node:assert/strict";
import { test } from "node:test";
import { editorAddress, PRESETS } from "../../static/js/editor/address.js";
import { assertAccessible, eventually, site } from "./support/journey.js";

const { journey, mainJourney, server } = site({ files: { "other/main.c": "int main;\n" } });
const ODD = "/xref/shapes/src/odd%20%231%20%3F50%25.cpp";

for (const [preset, root, address] of [
  ["VS Code", "/home/ann/shapes/", "vscode://file/home/ann/shapes/src/a%20b%26c.cpp:12"],
  ["VS Code", '"C:\\My Work\\shapes\\"', "vscode://file/C:/My%20Work/shapes/src/a%20b%26c.cpp:12"],
  ["Cursor", "\\\\host\\share", "cursor://file//host/share/src/a%20b%26c.cpp:12"],
  ["CLion", "D:\\my shapes", "jetbrains://clion/navigate/reference?project=my%20shapes&path=src/a%20b%26c.cpp:11"],
  ["Sublime Text", "/w", "subl://open?url=file:///w/src/a%20b%26c.cpp&line=12"],
  ["Zed", "/w/{line}", "zed://file/w/%7Bline%7D/src/a%20b%26c.cpp:12"],
  ["Zed", "C:/w", "zed://fileC%3A/w/src/a%20b%26c.cpp:12"],
]) {
  test(`the address for ${preset} under ${root}`, () => {
    assert.equal(editorAddress({ template: PRESETS[preset], root }, "src/a b&c.cpp", 12), address);
  });
}

for (const [template, root, message] of [
  ["JavaScript:alert(1)//{path}", "/w", /javascript: address cannot/],
  ["java\tscript:alert(1)//{path}", "/w", /must start with/],
  ["data:text/html,{path}", "/w", /data: address cannot/],
  ["{relative}:{line}", "/w", /must start with/],
  ["edit://{line}", "/w", /needs \{path\}/],
  ["edit://{path}:{row}", "/w", /no placeholder \{row\}/],
  ["edit://{path}", "~/w", /full path/],
]) {
  test(`${template} under ${root} is refused`, () => {
    assert.throws(() => editorAddress({ template, root }, "a.c", 1), message);
  });
}

/** Notes the addresses that the page opens, and keeps them from any real editor. */
async function watchOpenings(page) {
  await page.evaluate(() => {
    window.opened = [];
    addEventListener("click", (event) => {
      if (!event.target.href || event.target.origin === location.origin) return;
      event.preventDefault();
      window.opened.push(event.target.href);
    });
  });
  return () => page.evaluate(() => window.opened);
}

mainJourney("`e` asks once for the editor, and then opens the selected line", `${ODD}#2`, async (page) => {
  let opened = await watchOpenings(page);
  await page.keyboard.press("e");
  await page.keyboard.type("C:\\My Work");
  await assertAccessible(page);
  await page.keyboard.press("Enter");
  await eventually(opened, ["vscode://file/C:/My%20Work/src/odd%20%231%20%3F50%25.cpp:2"]);

  await page.goto(`${server.url}/xref/shapes/src/shape.cpp#7-9`);
  opened = await watchOpenings(page);
  await page.getByRole("button", { name: "Open in editor" }).click();
  await eventually(opened, ["vscode://file/C:/My%20Work/src/shape.cpp:7"]);
});

journey("each project has its own checkout, and an unfit template is not kept", ODD, async (page) => {
  await watchOpenings(page);
  await page.keyboard.press("e");
  await page.locator("#editor select").selectOption("Zed");
  await page.getByLabel("Your checkout").fill("/w");
  await page.keyboard.press("Enter");

  await page.goto(`${server.url}/xref/other/main.c`);
  const opened = await watchOpenings(page);
  await page.keyboard.press("e");
  assert.equal(await page.getByLabel("Your checkout of other").inputValue(), "");
  assert.equal(await page.getByLabel("URL template").inputValue(), PRESETS.Zed);
  await page.keyboard.type("/o");
  await page.getByLabel("URL template").fill("javascript:alert(1)//{path}");
  await page.keyboard.press("Enter");
  assert.match(await page.textContent("#editor [role=status]"), /cannot open an editor/);
  assert.deepEqual(await opened(), []);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /javascript/);
});

journey("the next user of a browser is asked for their own editor", ODD, async (page) => {
  const opened = await watchOpenings(page);
  // This is all that a page says of its user.
  const become = (name) =>
    page.evaluate((name) => {
      document.documentElement.dataset.visitor = name;
      document.querySelector(".account")?.remove();
      document
        .querySelector(".site")
        .append(Object.assign(document.createElement("a"), { className: "account", text: name }));
    }, name);
  for (const name of ["ann", "bo"]) {
    await become(name);
    await page.keyboard.press("e");
    await page.getByLabel("Your checkout").fill(`/${name}`);
    await page.keyboard.press("Enter");
    await page.locator("#editor").waitFor({ state: "detached" });
  }
  await become("ann");
  await page.keyboard.press("e");
  assert.deepEqual(
    (await opened()).map((address) => address.split("/")[3]),
    ["ann", "bo", "ann"],
  );
});
