// Walks lists with keys by moving the focus, so Enter and the browser's ways to open a link need no help.

import { find, links } from "./dom.js";
import { bind } from "./keys.js";

/** A file with no lines to show stands for itself. */
const ROWS =
  "a.s, tr.file:not(:has(a.s)) .f > a, #dirlist .name a, .choices a, .cards .name, .sites a, .hierarchy li > a:first-child, .candidates h2 a, #revisions tr > td:first-child > a:last-of-type";
const FILES = "tr.file .f > a";
/** @type {Record<string, RegExp>} */
const PAGE_LINKS = { "[": /^(Previous|Newer|Earlier)/, "]": /^(Next|Older|More)/ };

export function setUpWalking() {
  if (find(".workspace")) return;
  bind("j k", (key) => step(links(ROWS), key === "j"));
  bind("J K", (key) => step(links(FILES), key === "J"));
  bind("n b", (key) => step(changes(), key === "n"));
  bind("[ ]", (key) => {
    const page = links(".slider a").find((link) => PAGE_LINKS[key].test(link.text));
    return page !== undefined && page.click();
  });
}

/** The first row of each change in a diff. */
function changes() {
  const rows = links("main .change");
  for (const row of rows) row.tabIndex = -1;
  return rows;
}

/**
 * Focuses the row after or before the focus, or the first in sight if the focus is not among the rows.
 * @param {HTMLElement[]} allRows
 * @param {boolean} isForward
 */
function step(allRows, isForward) {
  const rows = allRows.filter((row) => row.checkVisibility());
  const from = document.activeElement?.closest("main *");
  const isAhead = (/** @type {Node} */ row) =>
    from?.compareDocumentPosition(row) ===
    (isForward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING);
  const covered = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop);
  const row = !from
    ? rows.find((row) => row.getBoundingClientRect().top >= (scrollY ? covered : 0))
    : isForward
      ? rows.find(isAhead)
      : rows.findLast(isAhead);
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: row.matches(".change") ? "center" : "nearest" });
  return rows.length > 0;
}
