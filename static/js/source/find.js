// Finds text in a long file. The browser's own find first lays out every line, which stops the page for seconds.

import { element, tool } from "../dom.js";
import { bind } from "../keys.js";

/** @typedef {{line: number, start: number, end: number}} Match its offsets are in the line's text */

/** One letter can match a million times. */
const MOST_MATCHES = 100_000;

export class Find {
  #input = element("input", {
    "aria-label": "Find in this file",
    placeholder: "Find in this file",
    spellcheck: "false",
  });
  #status = element("span", { class: "quiet", role: "status" });
  #bar = element(
    "div",
    { id: "find", role: "search", "aria-label": "This file", hidden: "" },
    this.#input,
    this.#status,
    tool("up", "Previous match (Shift+Enter)", () => this.#step(-1)),
    tool("down", "Next match (Enter)", () => this.#step(1)),
    tool("close", "Close (Esc)", () => this.#close()),
  );
  /** @type {Match[]} */
  #matches = [];
  #current = 0;
  #searched = Promise.resolve();
  #listing;
  #folds;

  /**
   * @param {import("./listing.js").Listing} listing
   * @param {import("./folds.js").Folds} folds
   */
  constructor(listing, folds) {
    this.#listing = listing;
    this.#folds = folds;
    listing.pre.before(this.#bar);
    listing.watch(() => this.#bar.hidden || this.#paint());
    this.#input.addEventListener("input", () => (this.#searched = this.#search()));
    this.#bar.addEventListener("keydown", (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") this.#close();
      else if (event.key === "Enter" && event.target === this.#input) void this.#step(event.shiftKey ? -1 : 1);
      else return;
      event.preventDefault();
    });
    // Pressed again, the key opens the browser's find.
    bind("Mod+f", () => document.activeElement !== this.#input && this.#open());
    bind("Mod+g Mod+G", (key) => !this.#bar.hidden && this.#step(key === "Mod+g" ? 1 : -1));
    bind("Escape", () => !this.#bar.hidden && this.#close());
  }

  #open() {
    const selected = String(getSelection());
    if (selected && !selected.includes("\n")) this.#input.value = selected;
    this.#bar.hidden = false;
    this.#input.focus({ preventScroll: true });
    this.#input.select();
    this.#searched = this.#search();
  }

  /** Leaves the match selected, as the browser's find does. */
  #close() {
    const match = this.#matches[this.#current];
    this.#input.blur();
    this.#bar.hidden = true;
    this.#matches = [];
    this.#paint();
    if (!match) return;
    getSelection()?.removeAllRanges();
    getSelection()?.addRange(this.#range(match));
  }

  async #search() {
    const [listing, typed] = [this.#listing, this.#input.value];
    this.#status.textContent = typed && "Looking…";
    const texts = await listing.allTexts();
    if (this.#input.value !== typed || this.#bar.hidden) return;
    const [top, bottom] = [listing.lineAt(listing.top), listing.lineAt(innerHeight)];
    const last = this.#matches[this.#current];
    // One more letter keeps the match in hand if it still fits.
    const from = last && last.line >= top && last.line <= bottom ? last : { line: top, start: 0 };
    this.#matches = typed ? matchesIn(texts, listing.first, typed) : [];
    const isAhead = (/** @type {Match} */ { line, start }) => (line - from.line || start - from.start) >= 0;
    this.#show(Math.max(this.#matches.findIndex(isAhead), 0));
  }

  /** @param {1 | -1} direction */
  async #step(direction) {
    await this.#searched;
    const count = this.#matches.length;
    if (count) this.#show((this.#current + direction + count) % count);
  }

  /** @param {number} index */
  #show(index) {
    const [match, count] = [this.#matches[(this.#current = index)], this.#matches.length];
    const total = `${count.toLocaleString("en")}${count === MOST_MATCHES ? " or more" : ""}`;
    this.#status.textContent = match
      ? `${(index + 1).toLocaleString("en")} of ${total}`
      : this.#input.value && "No match";
    if (match) {
      this.#folds.expose(match.line);
      this.#listing.reveal(match.line);
      const { pre } = this.#listing;
      const [box, { right, width }] = [this.#range(match).getBoundingClientRect(), pre.getBoundingClientRect()];
      if (box.right > right) pre.scrollLeft += box.left - right + width / 2;
    }
    this.#paint();
  }

  #paint() {
    const spans = [...this.#listing.inSight].map((chunk) => this.#listing.linesOf(chunk));
    const near = this.#matches.filter(({ line }) => spans.some(({ from, to }) => from <= line && line <= to));
    const [others, current] = [new Highlight(), new Highlight()];
    for (const match of near) (match === this.#matches[this.#current] ? current : others).add(this.#range(match));
    CSS.highlights.set("match", others).set("current-match", current);
  }

  /** @param {Match} match */
  #range({ line, start, end }) {
    return this.#listing.range(line, start, end);
  }
}

/**
 * @param {string[]} texts
 * @param {number} first the number of the first line
 * @param {string} typed
 */
function matchesIn(texts, first, typed) {
  const pattern = new RegExp(typed.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  /** @type {Match[]} */
  const matches = [];
  for (const [index, text] of texts.entries()) {
    for (let found; (found = pattern.exec(text));) {
      if (matches.push({ line: first + index, start: found.index, end: pattern.lastIndex }) === MOST_MATCHES)
        return matches;
    }
  }
  return matches;
}
