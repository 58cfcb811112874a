// Makes an overloaded operator a name like any other, once it is pointed at. A page holds no link for an operator,
// since only types can tell the few that call a function from the many that do not.

import { element, isPlainClick } from "../dom.js";
import { api, site } from "../site.js";

const REST_MS = 120;
const OPERATOR = /<=>|->|<<=?|>>=?|\+\+|--|[-+*/%&|^!=<>]=?|[~[(]/g;

/**
 * The operator under the pointer, as a range within one text node.
 * @param {MouseEvent} event
 */
function operatorAt({ clientX, clientY }) {
  const caret = document.caretPositionFromPoint?.(clientX, clientY);
  const node = caret?.offsetNode;
  if (!caret || !(node instanceof Text) || !node.parentElement?.matches(".chunk, .line")) return null;
  for (const { index, 0: symbol } of node.data.matchAll(OPERATOR)) {
    if (caret.offset < index || caret.offset > index + symbol.length) continue;
    const range = new Range();
    range.setStart(node, index);
    range.setEnd(node, index + symbol.length);
    const { left, right, top, bottom } = range.getBoundingClientRect();
    if (clientX >= left && clientX <= right && clientY >= top && clientY <= bottom) return { node, index, range };
  }
  return null;
}

/** @param {import("./listing.js").Listing} listing */
export function linkOperators(listing) {
  /** @type {Map<string, Promise<boolean>>} for each `line:column`, whether the operator there is overloaded */
  const asked = new Map();

  /** @param {MouseEvent} event */
  async function link(event) {
    const found = operatorAt(event);
    if (!found) return null;
    const { line, column: start } = listing.position(found.node);
    const column = start + [...found.node.data.slice(0, found.index)].length;
    const place = `${line}:${column}`;
    const ask = () => api("symbol", { path: site.path, line, column, at: site.at }).then(Boolean, () => false);
    if (!asked.has(place)) asked.set(place, ask());
    // The page may have changed while the answer was on its way.
    if (!(await asked.get(place)) || operatorAt(event)?.node !== found.node) return null;
    const name = element("a", { href: `?${new URLSearchParams({ go: place, at: site.at })}` });
    found.range.surroundContents(name);
    return name;
  }

  let timer = 0;
  listing.pre.addEventListener("pointermove", (event) => {
    clearTimeout(timer);
    if (event.buttons) return;
    // The event is sent again, so that the card sees the pointer on a name.
    timer = setTimeout(async () => (await link(event))?.dispatchEvent(new PointerEvent(event.type, event)), REST_MS);
  });
  listing.pre.addEventListener("click", async (event) => {
    if (isPlainClick(event) && getSelection()?.isCollapsed) (await link(event))?.click();
  });
}
