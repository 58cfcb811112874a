// Marks the other uses of the name under the pointer, keeps chosen names in colour, and steps through either.
// Only chunks in sight are painted.

import { element } from "../dom.js";
import { bind } from "../keys.js";
import { sessionValue, setSessionValue } from "../preferences.js";
import { toast } from "../toast.js";

/** @typedef {import("./names.js").Name} Name */

const COLOURS = [1, 2, 3, 4, 5, 6];
/** A pointer that is only passing marks nothing. */
const DWELL_MS = 120;

export class Marks {
  /** @type {Map<string, number>} colours by spelling; they follow the reader from file to file */
  #kept = new Map(sessionValue("marks"));
  /** @type {((name: Name) => boolean) | null} */
  #isSame = null;
  #isStepping = false;
  #legend = element("div", { id: "marks", role: "group", "aria-label": "Marked names" });
  #listing;
  #names;
  #folds;

  /**
   * @param {import("./listing.js").Listing} listing
   * @param {import("./names.js").Names} names
   * @param {import("./folds.js").Folds} folds
   */
  constructor(listing, names, folds) {
    this.#listing = listing;
    this.#names = names;
    this.#folds = folds;
    listing.pre.after(this.#legend);
    listing.watch((chunk) => this.#paint(chunk));
    this.#changed();

    let timer = 0;
    for (const type of ["pointermove", "focusin"]) {
      listing.pre.addEventListener(type, (event) => {
        const name = names.at(event);
        clearTimeout(timer);
        if (name && !name.matches(".same-name")) timer = setTimeout(() => this.#markUses(name), DWELL_MS);
      });
    }
    bind("2 3 4 5 6 7", (key) => names.current !== null && this.toggle(names.current.text, Number(key) - 1));
    bind("8", () => {
      this.#kept.clear();
      this.#changed();
    });
    bind("n", () => this.#step(1));
    // With no name in hand, `b` falls through to blame.
    bind("b", () => (this.#isStepping || this.#kept.size > 0 || !!names.current?.matches(":hover")) && this.#step(-1));
    bind("Escape", () => {
      this.#isStepping = false;
      this.#markUses(null);
      return false;
    });
  }

  /** @param {string} text */
  isKept(text) {
    return this.#kept.has(text);
  }

  /**
   * @param {string} text
   * @param {number} [colour] by default its own, which clears it, or else the first that is free
   */
  toggle(text, colour = this.#kept.get(text) ?? this.#freeColour()) {
    if (this.#kept.get(text) === colour) this.#kept.delete(text);
    else this.#kept.set(text, colour);
    this.#changed();
  }

  #freeColour() {
    const taken = new Set(this.#kept.values());
    return COLOURS.find((colour) => !taken.has(colour)) ?? COLOURS[this.#kept.size % COLOURS.length];
  }

  #changed() {
    setSessionValue("marks", [...this.#kept]);
    const chips = [...this.#kept].map(([text, colour]) => {
      const chip = element(
        "button",
        { "data-mark": colour, "data-icon": "close", "aria-label": `Unmark ${text}` },
        text,
      );
      chip.addEventListener("click", () => this.toggle(text));
      return chip;
    });
    this.#legend.replaceChildren(...chips);
    this.#listing.inSight.forEach((chunk) => this.#paint(chunk));
  }

  /** @param {Name | null} name */
  #markUses(name) {
    this.#isSame = name && this.#names.sameAs(name);
    this.#listing.inSight.forEach((chunk) => this.#paint(chunk));
  }

  /** @param {HTMLElement} chunk */
  #paint(chunk) {
    for (const name of this.#names.within(chunk)) {
      const colour = this.#kept.get(name.text);
      if (colour) name.dataset.mark = String(colour);
      else name.removeAttribute("data-mark");
      name.classList.toggle("same-name", this.#isSame?.(name) ?? false);
    }
  }

  /** @param {1 | -1} direction */
  #step(direction) {
    const from = this.#names.current;
    const isWanted = this.#kept.size
      ? (/** @type {Name} */ name) => this.isKept(name.text)
      : from && this.#names.sameAs(from);
    if (!isWanted) return toast("Point at a name first.");
    const next = this.#next(from, direction, isWanted);
    if (!next) return toast(from ? "There is no other use in this file." : "No marked name is in this file.");
    const { line } = this.#listing.position(next);
    this.#isStepping = true;
    this.#folds.expose(line);
    this.#listing.reveal(line);
    next.focus();
    this.#names.current = next;
  }

  /**
   * Looks chunk by chunk, and goes round the end of the file.
   * @param {Name | null} from
   * @param {1 | -1} direction
   * @param {(name: Name) => boolean} isWanted
   */
  #next(from, direction, isWanted) {
    const listing = this.#listing;
    const { chunks } = listing;
    const start = chunks.indexOf(listing.chunkOf(from ? listing.position(from).line : listing.lineAt(listing.top)));
    for (let distance = 0; distance <= chunks.length; distance++) {
      const names = this.#names.within(chunks[(start + distance * direction + chunks.length) % chunks.length]);
      if (direction < 0) names.reverse();
      const ahead = from && distance === 0 ? names.slice(names.indexOf(from) + 1) : names;
      const found = ahead.find((name) => name !== from && isWanted(name));
      if (found) return found;
    }
    return null;
  }
}
