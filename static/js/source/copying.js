// Copies code as the file has it: no line numbers or blame, with tabs, blank lines and folded lines kept.

import { counted, targetOf } from "../dom.js";
import { toast } from "../toast.js";
import { NOT_CODE } from "./listing.js";

/**
 * @param {import("./listing.js").Listing} listing
 * @param {import("./selection.js").LineSelection} selection
 */
export function setUpCopying(listing, selection) {
  document.addEventListener("copy", (event) => {
    if (targetOf(event, "input") || document.activeElement instanceof HTMLInputElement) return;
    const text = getSelection()?.isCollapsed ? selectedLines(listing, selection) : selectedText(listing);
    if (!text) return;
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  });
}

/**
 * @param {import("./listing.js").Listing} listing
 * @param {import("./selection.js").LineSelection} selection
 */
function selectedLines(listing, { lines }) {
  if (!lines) return "";
  const texts = Array.from({ length: lines.to - lines.from + 1 }, (_, index) => listing.text(lines.from + index));
  toast(`Copied ${counted(texts.length, "line")}.`);
  return texts.join("");
}

/**
 * The part of the browser's selection that lies in the code, so that "select all" copies just the file.
 * @param {import("./listing.js").Listing} listing
 */
function selectedText(listing) {
  const { pre } = listing;
  const selected = getSelection();
  if (!selected?.rangeCount) return "";
  // Firefox splits a selection at each line number.
  const [first, last] = [selected.getRangeAt(0), selected.getRangeAt(selected.rangeCount - 1)];
  const range = new Range();
  range.setStart(first.startContainer, first.startOffset);
  range.setEnd(last.endContainer, last.endOffset);
  if (!range.intersectsNode(pre)) return "";
  if (!pre.contains(range.startContainer)) range.setStart(pre, 0);
  if (!pre.contains(range.endContainer)) range.setEnd(pre, pre.childNodes.length);
  for (const chunk of listing.chunks) if (range.intersectsNode(chunk)) listing.built(chunk);
  const copy = range.cloneContents();
  for (const extra of copy.querySelectorAll(NOT_CODE)) extra.remove();
  return copy.textContent;
}
