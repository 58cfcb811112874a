// A journey is a test in a fresh browser profile. Whatever it asserts, it also fails on a console error,
// a violation of the content security policy, or a request to another host.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { launchChromium, launchFirefox } from "./browser.js";
import { Server } from "./server.js";

const PATIENCE_MS = 30_000;

export const LAPTOP = { viewport: { width: 1366, height: 768 } };
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

/** Starts a server and the browsers for the tests of one file. `options` go to `Server.start`. */
export function site(options) {
  const server = new Server();
  let chromium, firefox;
  before(async () => ([chromium] = await Promise.all([launchChromium(), server.start(options)])));
  after(() => Promise.all([chromium?.close(), firefox?.close(), server.stop()]));

  /**
   * Opens `path` and runs `steps` on the page. `expected` matches the console errors that the journey is about,
   * and the other settings are Playwright's for a context.
   */
  function journey(name, path, steps, settings) {
    const permissions = ["clipboard-read", "clipboard-write"];
    test(name, () => travel(chromium, path, steps, { permissions, ...settings }));
  }

  /** A journey that is made in Firefox too. */
  function mainJourney(name, path, steps, settings) {
    journey(name, path, steps, settings);
    test(`in Firefox, ${name}`, async () => travel((firefox ??= await launchFirefox()), path, steps, settings));
  }

  async function travel(browser, path, steps, { expected, ...settings } = {}) {
    const context = await browser.newContext({ ...LAPTOP, ...settings });
    context.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    // Policy violations are reported on the console.
    context.on("console", (message) => {
      if (message.type() === "error" && !expected?.test(message.text()))
        faults.push(`${message.text()} at ${message.location().url}`);
    });
    context.on("weberror", (failure) => faults.push(failure.error().stack));
    context.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(server.url) && !url.startsWith("data:")) faults.push(`Left the site for ${url}`);
    });
    try {
      const page = await context.newPage();
      await page.goto(server.url + path);
      await steps(page);
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  }
  return { server, journey, mainJourney };
}

/** Waits until `read` gives `wanted`: an equal value, or a string that a regular expression matches. */
export async function eventually(read, wanted) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
    try {
      return wanted instanceof RegExp ? assert.match(await read(), wanted) : assert.deepEqual(await read(), wanted);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** Waits for an address, and for the scripts of its page. */
export async function arrivesAt(page, pattern) {
  await eventually(() => page.evaluate(() => (document.readyState === "complete" ? location.href : "")), pattern);
}

/**
 * Goes Back, or with 1 Forward. Playwright's own way waits for a load, which a page from the browser's cache never has.
 * In Firefox its clicks go on waiting for it too, so only keys and reading work on such a page.
 */
export async function goBack(page, distance = -1) {
  await page.evaluate(() => new BroadcastChannel("evict").postMessage(null));
  const left = await page.evaluate((distance) => (setTimeout(() => history.go(distance)), history.state), distance);
  await eventually(
    () => page.evaluate((left) => document.readyState === "complete" && history.state !== left, left),
    true,
  );
}

/**
 * Makes `goBack` load this page afresh, as Back does for a signed-in user. It sends a message, and a cached page that
 * listens is evicted.
 */
export function keepFromCache(page) {
  return page.evaluate(() => void ((window.evictions = new BroadcastChannel("evict")).onmessage = () => {}));
}

/** Playwright's own click may scroll first. */
export function clickInPlace(link) {
  return link.evaluate((element) => element.click());
}

/** A name in the code, by its spelling and its order in the file. */
export function nameInCode(page, text, index = 0) {
  return page.locator(`#src pre a:text-is("${text}")`).nth(index);
}

export function texts(page, selector) {
  return page.locator(selector).allTextContents();
}

export function selectedLines(page) {
  return page.locator("#src .selected :is(.l, .hl)").evaluateAll((numbers) => numbers.map((number) => +number.name));
}

/** Whether an element is in the window, with nothing drawn over its middle. */
export function isOnScreen(locator) {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });
}

export function clipboard(page) {
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Fails on a serious or critical finding of axe-core in either theme. */
export async function assertAccessible(page) {
  // Firefox cannot be told to change its theme.
  if (page.context().browser().browserType().name() !== "chromium") return;
  await page.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
    const findings = violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .flatMap(({ id, nodes }) => nodes.map((node) => `${colorScheme} ${id}: ${node.html} ${node.failureSummary}`));
    assert.deepEqual(findings, []);
  }
}
