// Selected lines, which the address's fragment names: "#12", "#12-20", or "#name" for a definition.

import { find, isPlainClick, links, targetOf } from "../dom.js";
import { toast } from "../toast.js";

/** @typedef {{from: number, to: number}} Lines */

/** Marks an entry of the history as visited, so that Back leaves the scroll position to the browser. */
const VISITED = "visited";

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
   */
  constructor(listing, folds) {
    super();
    this.#listing = listing;
    this.#folds = folds;
    document.addEventListener("click", (event) => this.#clicked(event));
    // A shift-click would otherwise select text as well.
    listing.pre.addEventListener("mousedown", (event) => {
      if (event.shiftKey && targetOf(event, ".l, .hl")) event.preventDefault();
    });
    addEventListener("hashchange", () => this.#follow(history.state !== VISITED));

    // OpenGrok's links can carry the fragment as a parameter.
    const parameter = new URLSearchParams(location.search).get("h");
    if (parameter && !location.hash) history.replaceState(null, "", `#${parameter}`);
    // The browser has been to a plain line while the page loaded, and the reader may have moved on since.
    this.#follow(history.state !== VISITED && !find(":target", listing.pre));
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const link = targetOf(event, "a[href]:not(.skip)");
    if (!(link instanceof HTMLAnchorElement) || !link.hash || event.defaultPrevented) return;
    if (link.pathname !== location.pathname || link.search !== location.search) return;
    const isNumber = link.matches("#src .l, #src .hl");
    if (isNumber && event.shiftKey) this.#extendTo(Number(link.name));
    else if (!isPlainClick(event)) return;
    else {
      // A jump is worth a step of Back; picking a line that is in sight is not.
      history[isNumber || link.hash === location.hash ? "replaceState" : "pushState"](VISITED, "", link.hash);
      this.#follow(!isNumber);
    }
    event.preventDefault();
  }

  /** @param {number} line */
  #extendTo(line) {
    const anchor = this.#anchor || line;
    history.replaceState(
      VISITED,
      "",
      anchor === line ? `#${line}` : `#${Math.min(anchor, line)}-${Math.max(anchor, line)}`,
    );
    this.#follow(false);
    this.#anchor = anchor;
  }

  /** @param {boolean} shouldScroll */
  #follow(shouldScroll) {
    for (const block of this.#blocks) block.classList.remove("selected");
    const lines = (this.lines = this.#named(location.hash.slice(1)));
    this.#anchor = lines?.from ?? 0;
    this.#blocks = lines ? this.#listing.blocks(lines.from, lines.to) : [];
    for (const block of this.#blocks) block.classList.add("selected");
    if (lines) this.#folds.expose(lines.from);
    if (lines && shouldScroll) this.#listing.reveal(lines.from);
    history.replaceState(VISITED, "");
    for (const tab of links(".tabs a")) if (tab.pathname === location.pathname) tab.hash = location.hash;
    this.dispatchEvent(new Event("change"));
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
    if (!start) return null;
    const [from, to] = [Math.min(+start, +end), Math.max(+start, +end)];
    if (listing.has(from)) return { from, to: Math.min(to, listing.last) };
    toast(`There is no line ${from} here: the page has lines ${listing.first} to ${listing.last}.`);
    return null;
  }
}
