// Folds the bodies of functions. Folded lines stay within reach of the browser's find, which opens them.

import { counted, element, targetOf } from "../dom.js";
import { bind } from "../keys.js";
import { toast } from "../toast.js";

/** @typedef {import("./outline.js").Entry} Entry */
/** @typedef {{from: number, to: number, blocks: HTMLElement[], note: HTMLElement}} Fold */

/** How far below a function's name its body may open. */
const SIGNATURE_LINES = 24;

export class Folds {
  /** @type {Map<Entry, Fold>} */
  #folded = new Map();
  /** @type {Map<Entry, HTMLElement>} */
  #buttons = new Map();
  #listing;
  #functions;

  /**
   * @param {import("./listing.js").Listing} listing
   * @param {Entry[]} entries
   */
  constructor(listing, entries) {
    this.#listing = listing;
    this.#functions = entries.filter(
      ({ isFunction, line, end }) => isFunction && end > line + 1 && listing.has(line) && listing.has(end),
    );
    listing.watch((chunk) => {
      const { from, to } = listing.linesOf(chunk);
      for (const entry of this.#functions) if (entry.line >= from && entry.line <= to) this.#button(entry);
    });
    listing.pre.addEventListener("beforematch", (event) => {
      const number = targetOf(event, ".line, .chunk")?.querySelector(".l, .hl");
      if (number) this.expose(Number(number.textContent));
    });
    bind("z", () => this.#toggleCurrent());
    bind("Z", () => this.#toggleAll());
  }

  /** The folded functions, each by the line of its name. */
  get folded() {
    return [...this.#folded.keys()].map((entry) => entry.line);
  }

  set folded(lines) {
    const wanted = new Set(lines);
    this.#unfold([...this.#folded.keys()].filter((entry) => !wanted.has(entry.line)));
    for (const entry of this.#functions) if (wanted.has(entry.line) && !this.#folded.has(entry)) this.#fold(entry);
  }

  /**
   * Opens whatever hides a line.
   * @param {number} line
   */
  expose(line) {
    const hiding = [...this.#folded].filter(([, { from, to }]) => from <= line && line <= to);
    if (hiding.length) this.#unfold(hiding.map(([entry]) => entry));
  }

  /** Takes the function of the selected line if that is in sight, else the one being read. */
  #toggleCurrent() {
    const listing = this.#listing;
    const [top, bottom] = [listing.lineAt(listing.top + 30), listing.lineAt(innerHeight)];
    const selected = parseInt(location.hash.slice(1));
    const line = selected >= top && selected <= bottom ? selected : top;
    const entry =
      this.#functions.findLast((entry) => entry.line <= line && line <= entry.end) ??
      this.#functions.find((entry) => entry.line > line && entry.line <= bottom);
    if (!entry) return toast("There is no function to fold here.");
    this.#toggle(entry);
    if (entry.line < top) listing.reveal(entry.line);
  }

  #toggleAll() {
    const listing = this.#listing;
    const reading = listing.lineAt(innerHeight / 3);
    const line = this.#functions.find((entry) => entry.line <= reading && reading <= entry.end)?.line ?? reading;
    if (this.#folded.size) this.#unfold([...this.#folded.keys()]);
    else for (const entry of this.#functions) this.#fold(entry);
    listing.reveal(line);
  }

  /** @param {Entry} entry */
  #toggle(entry) {
    if (this.#folded.has(entry)) this.#unfold([entry]);
    else this.#fold(entry);
  }

  /** @param {Entry} entry */
  #fold(entry) {
    const { from, to } = this.#body(entry);
    const note = element("button", {
      type: "button",
      class: "fold-note",
      "aria-label": counted(to - from + 1, "line"),
    });
    note.addEventListener("click", () => this.#unfold([entry]));
    const lineEnd = this.#listing.row(from - 1).lastChild;
    if (lineEnd instanceof Text) lineEnd.splitText(lineEnd.length - 1).before(note);
    const fold = { from, to, note, blocks: this.#listing.blocks(from, to) };
    this.#folded.set(entry, fold);
    this.#button(entry).ariaExpanded = "false";
    hide(fold);
  }

  /** @param {Entry[]} entries */
  #unfold(entries) {
    for (const entry of entries) {
      const fold = this.#folded.get(entry);
      for (const block of fold?.blocks ?? []) block.hidden = false;
      fold?.note.remove();
      this.#folded.delete(entry);
      this.#button(entry).ariaExpanded = "true";
    }
    // A function within one of these keeps its own fold.
    this.#folded.forEach(hide);
  }

  /**
   * The lines between a function's signature and its closing brace, if it has one.
   * @param {Entry} entry
   */
  #body({ line, end }) {
    const hasBraces = /^\s*\}/.test(this.#listing.text(end));
    const to = hasBraces ? end - 1 : end;
    const opens = hasBraces ? /\{\s*(\/[/*].*)?\n/ : /:\s*(#.*)?\n/;
    for (let head = line; head < Math.min(to, line + SIGNATURE_LINES); head++) {
      if (opens.test(this.#listing.text(head))) return { from: head + 1, to };
    }
    return { from: line + 1, to };
  }

  /** @param {Entry} entry */
  #button(entry) {
    let button = this.#buttons.get(entry);
    if (!button) {
      const label = `Body of ${entry.name}`;
      button = element("button", { type: "button", class: "fold", "aria-label": label, "aria-expanded": "true" });
      button.addEventListener("click", () => this.#toggle(entry));
      this.#listing.numberLink(entry.line).after(button);
      this.#buttons.set(entry, button);
    }
    return button;
  }
}

/** @param {Fold} fold */
function hide({ blocks }) {
  for (const block of blocks) if (!block.hidden) block.setAttribute("hidden", "until-found");
}
