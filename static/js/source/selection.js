// Selected lines, which the address's fragment names: "#12", "#12-20", or "#name" for a definition.

import { find, isPlainClick, links, targetOf } from "../dom.js";
import { isLoadedAgain, onArriving, takeStep } from "../steps.js";
import { toast } from "../toast.js";

/** @typedef {{from: number, to: number}} Lines */

export class LineSelection extends EventTarget {
  /** @type {Lines | null} */
  lines = null;
  /** @type {HTMLElement[]} */
  #blocks = [];
  /** The line from which a shift-click extends. */
  #anchor = 0;
  #listing;
  #folds;

  /**
   * @param {import("./listing.js").Listing} listing
   * @param {import("./folds.js").Folds} folds
   * @param {import("./place.js").Place} place
   */
  constructor(listing, folds, place) {
    super();
    this.#listing = listing;
    this.#folds = folds;
    document.addEventListener("click", (event) => this.#clicked(event));
    // A shift-click would otherwise select text as well.
    listing.pre.addEventListener("mousedown", (event) => {
      if (event.shiftKey && targetOf(event, ".l, .hl")) event.preventDefault();
    });
    onArriving((isReturn) => {
      this.#select();
      if (!(isReturn && place.restore())) this.#show();
    });

    // OpenGrok's links can carry the fragment as a parameter.
    const parameter = new URLSearchParams(location.search).get("h");
    if (parameter && !location.hash) history.replaceState(history.state, "", `#${parameter}`);
    this.#select();
    if (isLoadedAgain && place.restore()) return;
    // The browser has been to a plain line while the page loaded, and the reader may have moved on since.
    if (isLoadedAgain || !find(":target", listing.pre)) this.#show();
  }

  /**
   * A jump is worth a step of Back.
   * @param {string} hash
   */
  jumpTo(hash) {
    if (hash !== location.hash) return takeStep(hash);
    this.#select();
    this.#show();
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const link = targetOf(event, "a[href]:not(.skip)");
    if (!(link instanceof HTMLAnchorElement) || !link.hash || event.defaultPrevented) return;
    if (link.pathname !== location.pathname || link.search !== location.search) return;
    const isNumber = link.matches("#src .l, #src .hl");
    if (isNumber && event.shiftKey) this.#extendTo(Number(link.name));
    else if (!isPlainClick(event)) return;
    else if (isNumber) this.#pick(link.hash);
    else this.jumpTo(link.hash);
    event.preventDefault();
  }

  /**
   * Picking lines that are in sight is no step of Back.
   * @param {string} hash
   */
  #pick(hash) {
    history.replaceState(history.state, "", hash);
    this.#select();
  }

  /** @param {number} line */
  #extendTo(line) {
    const anchor = this.#anchor || line;
    this.#pick(anchor === line ? `#${line}` : `#${Math.min(anchor, line)}-${Math.max(anchor, line)}`);
    this.#anchor = anchor;
  }

  /** Selects what the address names. */
  #select() {
    for (const block of this.#blocks) block.classList.remove("selected");
    const lines = (this.lines = this.#named(location.hash.slice(1)));
    this.#anchor = lines?.from ?? 0;
    this.#blocks = lines ? this.#listing.blocks(lines.from, lines.to) : [];
    for (const block of this.#blocks) block.classList.add("selected");
    // A click on a number leaves selected text as it is, such as the last find's, and that would be copied instead.
    if (lines && !document.activeElement?.matches("input")) getSelection()?.removeAllRanges();
    for (const tab of links(".tabs > a")) if (tab.pathname === location.pathname) tab.hash = location.hash;
    this.dispatchEvent(new Event("change"));
  }

  #show() {
    if (!this.lines) return;
    this.#folds.expose(this.lines.from);
    this.#listing.reveal(this.lines.from);
  }

  /**
   * @param {string} fragment
   * @returns {Lines | null}
   */
  #named(fragment) {
    if (!fragment) return null;
    const listing = this.#listing;
    // Code hosts write "L12-L20".
    const [, start, end = start] = fragment.match(/^L?(\d+)(?:-L?(\d+))?$/) ?? [];
    const name = new URLSearchParams(`name=${fragment.replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("name");
    const definition = !/^\d/.test(fragment) && listing.definition(name ?? "");
    if (definition) {
      const { line } = listing.position(definition);
      return { from: line, to: line };
    }
    if (!start) {
      if (!document.getElementById(fragment)) toast(`There is no line or definition “${name}” on this page.`);
      return null;
    }
    const [from, to] = [Math.min(+start, +end), Math.max(+start, +end)];
    if (listing.has(from)) return { from, to: Math.min(to, listing.last) };
    toast(`There is no line ${from} here: the page has lines ${listing.first} to ${listing.last}.`);
    return null;
  }
}
