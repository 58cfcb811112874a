import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

export function launchChromium() {
  return chromium.launch({
    executablePath: locate("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--disable-quic"],
    // Playwright's defaults would hide what scrollbars do to the layout, and what the cache does to Back.
    ignoreDefaultArgs: ["--hide-scrollbars", "--disable-back-forward-cache"],
  });
}

/** An ordinary Firefox, driven over WebDriver BiDi. */
export function launchFirefox() {
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: locate("FIREFOX", ["firefox-esr", "firefox"]),
    firefoxUserPrefs: {
      // Firefox has no permission for reading the clipboard.
      "dom.events.testing.asyncClipboard": true,
      // Without a display it reports no mouse. These flags mean a fine pointer that can hover.
      "ui.primaryPointerCapabilities": 6,
      "ui.allPointerCapabilities": 6,
    },
  });
}

function locate(variable, names) {
  const onPath = names.flatMap((name) => process.env.PATH.split(delimiter).map((directory) => join(directory, name)));
  const path = process.env[variable] ?? onPath.find((path) => existsSync(path));
  if (!path) throw new Error(`${names[0]} is not on PATH. Install it, or set ${variable} to its path.`);
  return path;
}
