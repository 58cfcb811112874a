// Brings back the reader's place and folds on Back, Forward and a reload. The browser would restore a height in
// pixels, which means another line once folds differ or chunks have yet to be laid out.

import { oncePerFrame } from "../dom.js";
import { onLeaving, setStepValue, stepValue } from "../steps.js";

/** @typedef {{line: number, top: number, left: number}} View a line, its height in the window, and the sideways scroll */

export class Place {
  /** @type {View | undefined} */
  #lastDrawn;
  #listing;
  #folds;

  /**
   * @param {import("./listing.js").Listing} listing
   * @param {import("./folds.js").Folds} folds
   */
  constructor(listing, folds) {
    this.#listing = listing;
    this.#folds = folds;
    history.scrollRestoration = "manual";
    const note = oncePerFrame(() => (this.#lastDrawn = this.#view()));
    addEventListener("scroll", note, { passive: true });
    note();
    onLeaving(() => {
      // The browser may already have scrolled to a fragment that was typed.
      const view = history.state === null ? this.#lastDrawn : this.#view();
      setStepValue("place", { view, folded: folds.folded });
    });
  }

  /** @returns {View} */
  #view() {
    const listing = this.#listing;
    const line = listing.lineAt(listing.top);
    return { line, top: listing.numberLink(line).getBoundingClientRect().top, left: listing.pre.scrollLeft };
  }

  /** Returns whether this step had a place to go back to. */
  restore() {
    /** @type {{view?: View, folded?: number[]}} */
    const { view, folded = [] } = stepValue("place") ?? {};
    const listing = this.#listing;
    if (!view || !listing.has(view.line)) return false;
    this.#folds.folded = folded;
    const align = () => {
      scrollBy(0, listing.numberLink(view.line).getBoundingClientRect().top - view.top);
      listing.pre.scrollLeft = view.left;
    };
    align();
    // The chunks that this brought into sight take their true size when they are drawn.
    requestAnimationFrame(() => requestAnimationFrame(align));
    return true;
  }
}
