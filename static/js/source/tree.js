// The file tree of the project, opened down to the current file. Directories are fetched as they are opened.

import { element, find, revealInPane } from "../dom.js";
import { bind } from "../keys.js";
import { api, fileAddress, messageOf, site } from "../site.js";
import { Pane } from "./panes.js";

/** @typedef {{name: string, path: string, kind: "directory" | "file" | "link", url: string}} Entry */

const MOST_ENTRIES = 10000;

export function setUpTree() {
  const tree = find("#tree");
  if (!tree) return;
  tree.hidden = false;
  /** @type {Promise<unknown> | undefined} */
  let filled;
  const pane = new Pane("tree", tree, "File tree (f)", async () => {
    await (filled ??= fill(tree, `/${site.project}`, ancestorRequests()));
    const current = find("[aria-current]", tree);
    if (current) revealInPane(tree, current);
  });
  find("#pathbar")?.prepend(pane.button);
  bind("f", () => pane.toggle());
}

/** @typedef {{entries: Entry[], total: number}} Listing */
/** @typedef {Map<string, Promise<Listing | Error>>} Requests */

/**
 * @param {string} path
 * @returns {Promise<Listing | Error>}
 */
function entriesOf(path) {
  return api("tree", { path, r: site.commit, n: MOST_ENTRIES }).catch((error) => new Error(messageOf(error)));
}

/** Asks for every directory above the file at once. */
function ancestorRequests() {
  const parts = site.path.split("/");
  const paths = parts.slice(2).map((_, depth) => parts.slice(0, depth + 2).join("/"));
  return new Map(paths.map((path) => [path, entriesOf(path)]));
}

/**
 * @param {HTMLElement} parent
 * @param {string} path
 * @param {Requests} ancestors
 */
async function fill(parent, path, ancestors) {
  const listing = await (ancestors.get(path) ?? entriesOf(path));
  ancestors.delete(path);
  parent.querySelector(":scope > :is(p, ul)")?.remove();
  if (listing instanceof Error) return void parent.append(element("p", { class: "quiet" }, listing.message));
  const list = element("ul");
  for (const entry of listing.entries) {
    list.append(element("li", {}, entry.kind === "directory" ? await directory(entry, ancestors) : file(entry)));
  }
  const unlisted = listing.total - listing.entries.length;
  if (unlisted > 0) {
    const url = fileAddress(`${path}/`, { r: site.commit });
    list.append(
      element("li", {}, file({ name: `and ${unlisted.toLocaleString("en")} more`, path: "", kind: "file", url })),
    );
  }
  parent.append(list);
}

/**
 * @param {Entry} entry
 * @param {Requests} ancestors
 * @returns {Promise<HTMLElement>}
 */
async function directory(entry, ancestors) {
  const path = entry.path.replace(/\/$/, "");
  const node = element("details", {}, element("summary", { title: entry.name }, entry.name));
  node.style.setProperty("--depth", String(path.split("/").length - 3));
  if (site.path.startsWith(`${path}/`)) {
    await fill(node, path, ancestors);
    node.open = true;
  }
  node.addEventListener("toggle", () => node.open && !find("ul", node) && fill(node, path, ancestors));
  return node;
}

/** @param {Entry} entry */
function file({ name, path, kind, url }) {
  const link = element("a", { href: url, title: name, "data-icon": kind }, name);
  if (path === site.path) link.ariaCurrent = "page";
  return link;
}
