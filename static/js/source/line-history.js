// Leads to the history of some lines: those selected, or a function's.

import { element, links } from "../dom.js";
import { bind } from "../keys.js";
import { api, fileAddress, site } from "../site.js";
import { toast } from "../toast.js";

/** @typedef {{symbols: {line: number, endLine?: number}[]}} Outline */

/** @type {Map<string, Outline>} */
const outlines = new Map();

const historyTab = () => links(".tabs > a").find((tab) => tab.text === "History");

/**
 * @param {string} path
 * @param {import("./selection.js").Lines} lines
 */
function historyAddress(path, { from, to }) {
  return fileAddress(path, { lines: `${from}-${to}`, r: site.commit }, "/history");
}

/** @param {import("./selection.js").LineSelection} selection */
export function setUpLineHistory(selection) {
  const tab = historyTab();
  if (!tab) return;
  const link = element("a", { id: "line-history", rel: "nofollow" });
  // The tabs stand at the right, so one that comes and goes before them moves none.
  tab.parentElement?.prepend(link);
  function update() {
    const { lines } = selection;
    link.hidden = !lines;
    if (!lines) return;
    link.href = historyAddress(site.path, lines);
    link.text = `History of ${lines.from === lines.to ? `line ${lines.from}` : `${lines.from}–${lines.to}`}`;
  }
  selection.addEventListener("change", update);
  update();
  bind("H", () => (selection.lines ? link.click() : toast("Select some lines first.")));
}

/**
 * The address of a function's history, if it has a body in this project and the project has a history.
 * @param {import("./description.js").Candidate} candidate
 */
export async function functionHistory({ project, locations: [{ path, line, role }] }) {
  if (role !== "definition" || project !== site.project || !historyTab()) return undefined;
  /** @type {Outline} */
  const outline = outlines.get(path) ?? (await api("outline", { path, at: site.at }));
  outlines.set(path, outline);
  const to = outline.symbols.findLast((symbol) => symbol.line === line)?.endLine ?? line;
  return historyAddress(path, { from: line, to });
}
