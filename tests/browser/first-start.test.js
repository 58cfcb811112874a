import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { assertAccessible, eventually, site } from "./support/journey.js";

// Indexing starts by asking git for the files, so a git that waits for this directory to go holds it up.
const gate = mkdtempSync(join(tmpdir(), "refscope-gate-"));
const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
const waitingGit = `#!/bin/sh\nwhile [ -d '${gate}' ]; do sleep 0.1; done\nexec '${git}' "$@"\n`;
writeFileSync(join(gate, "git"), waitingGit, { mode: 0o755 });
const openGate = () => rmSync(gate, { recursive: true, force: true });
after(openGate);

const { journey } = site({ route: "/healthz", env: { PATH: gate + delimiter + process.env.PATH } });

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
