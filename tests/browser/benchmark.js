// Measures a source page on a running server: node tests/browser/benchmark.js 'URL#LINE' [RUNS]

import { launchChromium } from "./support/browser.js";

const [url, runs = "5"] = process.argv.slice(2);
const line = url?.match(/^https?:.*#(\d+)$/)?.[1];
if (!line) {
  console.error("Usage: node tests/browser/benchmark.js 'http://HOST/xref/PROJECT/FILE#LINE' [RUNS]");
  process.exit(2);
}

/** Runs in the page from its start. Notes when the first frame that has the line in the window is done. */
function watchForLine(line) {
  window.onScreen = new Promise((resolve) => {
    const look = () => {
      const top = document.querySelector(`#src a[name="${line}"]`)?.getBoundingClientRect().top;
      if (!(top > 0 && top < innerHeight)) return requestAnimationFrame(look);
      scheduler.postTask(() => resolve(performance.now()), { priority: "user-blocking" });
    };
    requestAnimationFrame(look);
  });
}

/** Runs in the page. Scrolls three lines a frame, and gives the time between frames. */
async function scrollTimes() {
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < 300;) {
    scrollBy(0, -60);
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}

function quantile(values, share) {
  return values.toSorted((one, other) => one - other)[Math.floor((values.length - 1) * share)];
}

const browser = await launchChromium();
const [onScreen, ready, whole, frames] = [[], [], [], []];
for (let run = 0; run < Number(runs); run++) {
  // A new profile has nothing in its cache.
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.addInitScript(watchForLine, line);
  await page.goto(url);
  if (!(await page.evaluate((line) => document.getElementsByName(line).length, line)))
    throw new Error(`The page has no line ${line}.`);
  await page.waitForFunction(() => !document.querySelector(".deferred"), null, { polling: 50 });
  whole.push(await page.evaluate(() => performance.now()));
  onScreen.push(await page.evaluate(() => window.onScreen));
  ready.push(await page.evaluate(() => performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd));
  frames.push(...(await page.evaluate(scrollTimes)));
  await page.close();
}
await browser.close();

const row = (values) =>
  Object.fromEntries(
    Object.entries({ median: 0.5, p95: 0.95, worst: 1 }).map(([name, share]) => [
      name,
      Math.round(quantile(values, share)),
    ]),
  );
console.table({
  "Line on screen, ms": row(onScreen),
  "Keys ready, ms": row(ready),
  "Whole file built, ms": row(whole),
  "Frame while scrolling, ms": row(frames),
});
