import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { PHONE, assertAccessible, eventually, site } from "./support/journey.js";

// Indexing starts by asking git for the files, so a git that waits for this directory to go holds it up.
const gate = mkdtempSync(join(tmpdir(), "refscope-gate-"));
const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
const waitingGit = `#!/bin/sh\nwhile [ -d '${gate}' ]; do sleep 0.1; done\nexec '${git}' "$@"\n`;
function closeGate() {
  mkdirSync(gate, { recursive: true });
  writeFileSync(join(gate, "git"), waitingGit, { mode: 0o755 });
}
closeGate();
const openGate = () => rmSync(gate, { recursive: true, force: true });
after(openGate);

const { journey, server } = site({ route: "/healthz", env: { PATH: gate + delimiter + process.env.PATH } });

journey(
  "the first start shows its progress, then the page that was asked for",
  "/xref/shapes/src/shape.cpp",
  async (page) => {
    assert.equal(await page.isVisible("#progress progress"), true);
    await assertAccessible(page);
    openGate();
    await eventually(() => page.textContent("main"), /double square/);
  },
  { expected: /status of 503/ },
);

journey("the status page follows a reindexing, and keeps the focus", "/status", async (page) => {
  const size = page.locator('[data-name="shapes"] [data-label="Size"]');
  const files = async () => parseInt(await size.textContent());
  await eventually(() => page.locator(".status[data-busy]").count(), 0);
  const before = await files();
  writeFileSync(join(server.source, "shapes", "new.c"), "int added;\n");
  closeGate();
  await page.getByRole("button", { name: "Reindex shapes" }).click();
  await page.waitForSelector(".status[data-busy]");
  await page.getByRole("button", { name: "Reindex shapes" }).focus();
  openGate();
  await eventually(files, before + 1);
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "Reindex shapes");
});

journey(
  "the status page fits a phone",
  "/status",
  async (page) => {
    const edges = await page
      .locator("#status td")
      .evaluateAll((cells) => cells.map((cell) => cell.getBoundingClientRect().right));
    assert.ok(Math.max(...edges) <= PHONE.viewport.width);
    await assertAccessible(page);
  },
  PHONE,
);
