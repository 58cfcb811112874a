// Lines wider than the window: wrapping, and a scrollbar and line numbers that stay in sight.

import { element, find } from "../dom.js";
import { bind } from "../keys.js";
import { preference, setPreference } from "../preferences.js";

/** @param {import("./listing.js").Listing} listing */
export function setUpLongLines(listing) {
  const fitScrollbar = addScrollbar(listing);
  const button = find("#wrap");
  if (!button) return;
  const isWrapping = () => preference("wrap") === "on";

  function toggle() {
    const reading = listing.numberLink(listing.lineAt(innerHeight / 3));
    const { top } = reading.getBoundingClientRect();
    setPreference("wrap", isWrapping() ? "off" : "on");
    scrollBy(0, reading.getBoundingClientRect().top - top);
    button?.setAttribute("aria-pressed", String(isWrapping()));
    fitScrollbar();
  }

  Object.assign(button, { hidden: false, title: "Wrap long lines (w)", ariaPressed: String(isWrapping()) });
  button.addEventListener("click", toggle);
  bind("w", toggle);
}

/**
 * The listing's own scrollbar is at the end of the file, so this one mirrors it at the foot of the window.
 * @param {import("./listing.js").Listing} listing
 */
function addScrollbar({ pre, chunks }) {
  const extent = element("div");
  const bar = element("div", { id: "sideways", hidden: "", tabindex: -1, "aria-hidden": "true" }, extent);
  pre.after(bar);
  let mirrored = 0;
  for (const [moved, other] of [
    [bar, pre],
    [pre, bar],
  ]) {
    moved.addEventListener("scroll", () => {
      pinNumbers();
      if (moved.scrollLeft === mirrored) return;
      other.scrollLeft = moved.scrollLeft;
      mirrored = other.scrollLeft;
    });
  }
  /** A sticky box for each line slows scrolling, so the numbers are pinned only while they would be out of sight. */
  function pinNumbers() {
    const isShifted = pre.scrollLeft > 0;
    if (isShifted) pre.style.setProperty("--extent", `${pre.scrollWidth}px`);
    pre.classList.toggle("shifted", isShifted);
  }
  function fit() {
    extent.style.width = `${pre.scrollWidth}px`;
    bar.hidden = pre.scrollWidth <= pre.clientWidth;
  }
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  for (const box of [pre, ...chunks]) observer.observe(box);
  return fit;
}
