// The card of a name: what it is, and a menu of what can be done with it. It opens on hovering, on a tap and on `1`.

import { element, find, isPlainClick, links } from "../dom.js";
import { bind } from "../keys.js";
import { address, messageOf, site } from "../site.js";
import { describe } from "./description.js";
import { functionHistory } from "./line-history.js";

/** @typedef {import("./names.js").Name} Name */
/** @typedef {import("./description.js").Answer} Answer */

const OPEN_MS = 400;
/** Time for the pointer to travel from the name to the card. */
const CLOSE_MS = 250;
const GAP = 4;

/** @type {Record<string, {label: string, route: string, key?: string}>} the server says which of these a symbol has */
const VIEWS = {
  callers: { label: "Callers", route: "/callers", key: "c" },
  callees: { label: "Callees", route: "/callees" },
  overrides: { label: "Overrides", route: "/hierarchy" },
  members: { label: "Members", route: "/members" },
  hierarchy: { label: "Hierarchy", route: "/hierarchy" },
};

export class Card {
  /** @type {{name: Name, card: HTMLElement} | null} */
  #shown = null;
  /** @type {Name | null} the name whose card is open or on its way */
  #wanted = null;
  #timer = 0;
  #names;
  #marks;
  #references;

  /**
   * @param {import("./listing.js").Listing} listing
   * @param {import("./names.js").Names} names
   * @param {import("./marks.js").Marks} marks
   * @param {import("./references.js").References} references
   */
  constructor(listing, names, marks, references) {
    this.#names = names;
    this.#marks = marks;
    this.#references = references;
    this.#followPointer(listing.pre);

    const onName = (/** @type {(name: Name) => unknown} */ action) => () =>
      names.current !== null && action(names.current);
    bind(
      "1",
      onName((name) => (this.#hasFocus ? this.#close() : this.#open(name, true))),
    );
    bind(
      "d",
      onName((name) => name.click()),
    );
    bind(
      "r",
      onName((name) => this.#openReferences(name)),
    );
    bind(
      "c",
      onName((name) => names.areIndexed && location.assign(address("/callers", this.#place(name)))),
    );
    bind("Escape", () => this.#shown !== null && this.#close());
  }

  /** @param {HTMLElement} pre */
  #followPointer(pre) {
    let [pointed, isTouch] = [/** @type {Element | null} */ (null), false];
    document.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch" || this.#hasFocus) return;
      const name = event.buttons ? null : this.#names.at(event);
      const card = event.target instanceof Element ? event.target.closest("#card") : null;
      if ((name ?? card) === pointed) return;
      pointed = name ?? card;
      clearTimeout(this.#timer);
      if (card || (name && name === this.#shown?.name)) return;
      this.#wanted = null;
      this.#timer = name
        ? setTimeout(() => this.#open(name, false), OPEN_MS)
        : setTimeout(() => this.#close(), CLOSE_MS);
    });
    document.addEventListener("pointerdown", (event) => {
      isTouch = event.pointerType === "touch";
      if (!(event.target instanceof Node && this.#shown?.card.contains(event.target))) this.#close();
    });
    pre.addEventListener("click", (event) => {
      const name = this.#names.at(event);
      if (!name || !isPlainClick(event)) return;
      // A finger cannot hover, so its tap opens the card. `detail` is 0 for a click made by a key.
      if (isTouch && event.detail) void this.#open(name, false);
      else if (this.#names.isDefinition(name) && this.#names.areIndexed) this.#openReferences(name);
      else return this.#close();
      event.preventDefault();
    });
    for (const type of ["scroll", "pagehide"]) addEventListener(type, () => this.#hasFocus || this.#close());
  }

  get #hasFocus() {
    return this.#shown?.card.contains(document.activeElement) ?? false;
  }

  /** @param {Name} name */
  #place(name) {
    return this.#names.place(name);
  }

  /** @param {Name} name */
  #openReferences(name) {
    this.#close();
    if (this.#names.areIndexed) void this.#references.open(name.text, this.#place(name));
    else location.assign(address("/search", { refs: name.text, project: site.project }));
  }

  /**
   * @param {Name} name
   * @param {boolean} takesFocus
   */
  async #open(name, takesFocus) {
    clearTimeout(this.#timer);
    this.#wanted = name;
    const answer = await this.#lookUp(name);
    if (this.#wanted !== name) return;
    this.#close();
    const card = element(
      "div",
      { id: "card", role: "dialog", "aria-label": name.text },
      describe(name.text, answer),
      this.#menu(name, answer),
    );
    card.addEventListener(
      "click",
      (event) =>
        event.target instanceof Element &&
        event.target.closest("a, button") &&
        isPlainClick(event) &&
        setTimeout(() => this.#close()),
    );
    document.body.append(card);
    this.#shown = { name, card };
    placeNear(card, name);
    if (takesFocus) find(".actions > *", card)?.focus({ preventScroll: true });
  }

  /**
   * @param {Name} name
   * @returns {Promise<Answer>}
   */
  async #lookUp(name) {
    if (!this.#names.areIndexed)
      return { candidates: [], remark: "This revision is not indexed, so its names are looked up by spelling." };
    return this.#names.lookUp(this.#place(name)).catch((error) => ({ candidates: [], remark: messageOf(error) }));
  }

  #close() {
    clearTimeout(this.#timer);
    if (this.#hasFocus) this.#shown?.name.focus({ preventScroll: true });
    this.#shown?.card.remove();
    this.#shown = this.#wanted = null;
  }

  /**
   * Each entry that leads somewhere is a link, so it can be opened in a new tab.
   * @param {Name} name
   * @param {Answer} answer
   */
  #menu(name, { candidates: [best] }) {
    const place = this.#place(name);
    const link = (/** @type {string} */ label, /** @type {string} */ href, key = "") =>
      element("a", { class: "button", href }, label, key && element("kbd", { "aria-hidden": "true" }, key));
    const bySpelling = address("/search", { refs: name.text, project: site.project });
    const references = link("References", this.#names.areIndexed ? address("/references", place) : bySpelling, "r");
    references.addEventListener("click", (event) => {
      if (!isPlainClick(event)) return;
      event.preventDefault();
      this.#openReferences(name);
    });
    const mark = element("button", { type: "button" }, this.#marks.isKept(name.text) ? "Unmark" : "Mark");
    mark.addEventListener("click", () => this.#marks.toggle(name.text));
    const views = best?.views ?? [];
    const menu = element(
      "div",
      { class: "actions" },
      !this.#names.isDefinition(name) && link("Definition", name.href, "d"),
      references,
      ...views.map(
        (view) => VIEWS[view] && link(VIEWS[view].label, address(VIEWS[view].route, place), VIEWS[view].key),
      ),
      link("Search text", address("/search", { code: name.text, case: "true" })),
      mark,
    );
    // This entry comes last, so that its late arrival moves no other. The rest of the card does without it.
    if (views.includes("callees"))
      functionHistory(best).then(
        (href) => href && menu.append(link("History", href)),
        () => {},
      );
    menu.addEventListener("keydown", (event) => {
      const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const entries = links(":scope > *", menu);
      entries.at((entries.findIndex((entry) => entry === event.target) + step) % entries.length)?.focus();
    });
    return menu;
  }
}

/**
 * Above the name if there is room, since the pointer more often goes on down the code, and clear of the references.
 * @param {HTMLElement} card
 * @param {Name} name
 */
function placeNear(card, name) {
  const [box, { width, height }] = [name.getBoundingClientRect(), card.getBoundingClientRect()];
  const top = box.top - height - GAP >= GAP ? box.top - height - GAP : box.bottom + GAP;
  const right = find("#src")?.getBoundingClientRect().right ?? innerWidth;
  card.style.top = `${Math.max(GAP, Math.min(top, innerHeight - height - GAP))}px`;
  card.style.left = `${Math.max(GAP, Math.min(box.left - 12, right - width - GAP))}px`;
}
