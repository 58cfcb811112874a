import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

export function launchChromium() {
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    process.env.PATH.split(delimiter).map((directory) => join(directory, name)),
  );
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  if (!executablePath) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM to its path.");
  // Playwright hides scrollbars, which would hide their effect on the layout too.
  return chromium.launch({ executablePath, args: ["--disable-quic"], ignoreDefaultArgs: ["--hide-scrollbars"] });
}
