// Follows the reader's place: a line above the code names the class and function whose head has scrolled away,
// and the outline marks the definition being read.

import { element, oncePerFrame } from "../dom.js";
import { qualified, separator } from "../site.js";
import { markInOutline } from "./outline.js";

/** @typedef {import("./outline.js").Entry} Entry */

/** The line itself covers this much of the code. */
const HEIGHT = 26;

/**
 * @param {import("./listing.js").Listing} listing
 * @param {Entry[]} entries
 * @param {import("./selection.js").LineSelection} selection
 */
export function setUpScope(listing, entries, selection) {
  if (!entries.length) return;
  const bar = element("div", { id: "scope", hidden: "" });
  listing.pre.before(bar);
  const enclosing = (/** @type {number} */ line) =>
    entries.findLast((entry) => entry.line <= line && line <= entry.end);
  /** @type {{named?: Entry, marked?: Entry}} */
  let shown = {};

  const update = oncePerFrame(() => {
    const [top, bottom] = [listing.lineAt(listing.top + HEIGHT), listing.lineAt(innerHeight)];
    const selected = selection.lines?.from ?? 0;
    const marked = enclosing(selected >= top && selected <= bottom ? selected : top + 1);
    const named = scrollY > 0 ? entries.findLast((entry) => entry.line < top && top <= entry.end) : undefined;
    if (marked !== shown.marked) markInOutline(marked);
    if (named !== shown.named) {
      bar.hidden = !named;
      bar.replaceChildren(named ? describe(named) : "");
    }
    shown = { named, marked };
  });
  addEventListener("scroll", update, { passive: true });
  addEventListener("resize", update);
  selection.addEventListener("change", update);
  update();
}

/** @param {Entry} entry */
function describe({ name, scope, line, isFunction, link }) {
  return element(
    "a",
    { href: `#${line}`, title: `Go to line ${line}` },
    !isFunction && `${link.dataset.kind} `,
    scope && qualified(scope) + separator,
    element("strong", {}, name),
    isFunction && "()",
  );
}
