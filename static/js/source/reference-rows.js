// Draws the rows of the panel of references, under their groups and files.

import { element } from "../dom.js";
import { lineAddress, splitPath } from "../site.js";

/** @typedef {import("./references.js").List} List */
/** @typedef {import("./references.js").Reference} Reference */

/** Characters of a line that may stand before the name, so that a narrow panel still shows it. */
const LEAD = 28;

/** @param {List} list */
export function rowsOf({ name, separator, answer: { groups, references } }) {
  return references.flatMap((reference, index) => {
    const previous = references[index - 1];
    const rows = [];
    if (reference.group !== previous?.group) {
      const { title, count } = groups.find(({ group }) => group === reference.group) ?? { title: reference.group };
      rows.push(element("h3", {}, title, element("span", { class: "badge" }, count?.toLocaleString("en"))));
    }
    if (rows.length || reference.path !== previous.path) {
      const file = splitPath(reference.path);
      rows.push(
        element(
          "h4",
          { title: reference.path },
          file.name,
          element("span", { class: "quiet" }, file.directory.slice(1)),
        ),
      );
    }
    const { path, line, text, scope } = reference;
    const row = element(
      "a",
      { class: "row", href: lineAddress(path, line), "data-index": index, title: text.trim() },
      element("span", { class: "number" }, String(line)),
      element("code", {}, ...excerpt(reference, name)),
      scope && element("span", { class: "quiet" }, scope.replaceAll("::", separator)),
    );
    return [...rows, row];
  });
}

/**
 * @param {Reference} reference
 * @param {string} name
 */
function excerpt({ text, column }, name) {
  const offset = [...text].slice(0, column - 1).join("").length;
  const start = text.startsWith(name, offset) ? offset : text.indexOf(name);
  if (start < 0) return [text.trim()];
  const before = [...text.slice(0, start).trimStart()];
  const lead = (before.length > LEAD ? "…" : "") + before.slice(-LEAD).join("");
  return [lead, element("mark", {}, name), text.slice(start + name.length)];
}
