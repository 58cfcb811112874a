// The names in the code, and which of them the reader has in hand.

import { links, targetOf } from "../dom.js";
import { api, site } from "../site.js";

/** @typedef {HTMLAnchorElement} Name */

const NAME = "a:not(.l, .hl, .url, .inc, .blame, .blame *)";

export class Names {
  /** @type {Name | null} the name that keys act on: the last one pointed at or focused */
  current = null;
  /** @type {Map<string, Promise<import("./description.js").Answer>>} */
  #answers = new Map();
  #listing;

  /** @param {import("./listing.js").Listing} listing */
  constructor(listing) {
    this.#listing = listing;
    /** An old revision is not in the index, so its names can only be looked up by their spelling. */
    this.areIndexed = !site.commit || listing.pre.querySelector('a[href^="?go="]') !== null;
    // Unlike `pointerover`, this does not fire when the code scrolls under a resting pointer.
    for (const type of ["pointermove", "pointerdown", "focusin"]) {
      listing.pre.addEventListener(type, (event) => (this.current = this.at(event) ?? this.current));
    }
  }

  /** @param {Event} event */
  at(event) {
    return /** @type {Name | null} */ (targetOf(event, `.chunk ${NAME}`));
  }

  /** @param {HTMLElement} chunk */
  within(chunk) {
    return links(NAME, this.#listing.built(chunk));
  }

  /**
   * What the API needs to identify a name.
   * @param {Name} name
   */
  place(name) {
    return { path: site.path, ...this.#listing.position(name) };
  }

  /**
   * What the name at a position means. Only a failure is asked about twice.
   * @param {{line: number, column: number}} position
   * @returns {Promise<import("./description.js").Answer>}
   */
  lookUp({ line, column }) {
    const key = `${line}:${column}`;
    const answer = this.#answers.get(key) ?? api("symbol", { path: site.path, line, column, at: site.at });
    this.#answers.set(key, answer);
    answer.catch(() => this.#answers.delete(key));
    return answer;
  }

  /** @param {Name} name */
  isDefinition(name) {
    return new URLSearchParams(name.search).has("refs") && !name.getAttribute("href")?.startsWith("#");
  }

  /**
   * A test for the other uses of a name. Locals of one spelling are told apart by the line that declares them.
   * @param {Name} name
   * @returns {(other: Name) => boolean}
   */
  sameAs(name) {
    const [text, home] = [name.text, this.#declaringLine(name)];
    return (other) => other.text === text && this.#declaringLine(other) === home;
  }

  /**
   * 0 for a name that is not local.
   * @param {Name} name
   */
  #declaringLine(name) {
    if (!this.areIndexed) return 0;
    const href = name.getAttribute("href") ?? "";
    if (href.startsWith("#")) return Number(href.slice(1));
    return this.isDefinition(name) && !name.name ? this.#listing.position(name).line : 0;
  }
}
