// The list of a symbol's references beside the source. It lives in the tab's session, so it stays open from file to file.

import { counted, element, find, isPlainClick, links, revealInPane, targetOf, tool } from "../dom.js";
import { bind } from "../keys.js";
import { sessionValue, setSessionValue } from "../preferences.js";
import { address, api, lineAddress, messageOf, site, splitPath } from "../site.js";
import { toast } from "../toast.js";

/** @typedef {{path: string, line: number, column: number}} Place */
/** @typedef {Place & {group: string, text: string, scope?: string}} Reference */
/**
 * @typedef {object} Answer
 * @property {{qualifiedName: string} | null} symbol
 * @property {number} total
 * @property {boolean} isComplete
 * @property {{group: string, title: string, count: number}[]} groups
 * @property {Reference[]} references
 */
/** @typedef {{name: string, place: Place, at: string, answer: Answer, current: number}} List */

const ROWS_PER_REQUEST = 200;
/** Characters of a line that may stand before the name, so that a narrow panel still shows it. */
const LEAD = 28;

export class References {
  /** @type {List | null} */
  #list = null;
  #pending = new AbortController();
  #panel = element("aside", { id: "references", "aria-label": "References" });

  /** @param {HTMLElement} workspace */
  constructor(workspace) {
    workspace.append(this.#panel);
    this.#restore();
    // Back can bring this page out of the browser's cache with a list that has since changed.
    addEventListener("pageshow", (event) => event.persisted && this.#restore());
    this.#panel.addEventListener("click", (event) => {
      const row = targetOf(event, ".row");
      if (row && isPlainClick(event)) this.#setCurrent(Number(row.dataset.index));
    });
    bind("j k J K", (key) => this.#list !== null && this.#step(key.toLowerCase() === "j" ? 1 : -1, /[JK]/.test(key)));
    bind("q", () => this.#close());
  }

  #restore() {
    this.#list = sessionValue("references");
    if (this.#list) this.#draw(this.#list);
    else this.#close();
  }

  /**
   * @param {string} name
   * @param {Place} place
   */
  async open(name, place) {
    this.#pending.abort();
    const { signal } = (this.#pending = new AbortController());
    this.#list = null;
    this.#frame(name, ["Looking for references…"], []);
    try {
      /** @type {Answer} */
      const answer = await api("references", { ...place, at: site.at, n: ROWS_PER_REQUEST }, signal);
      const current = answer.references.findIndex(({ path, line }) => path === place.path && line === place.line);
      // Starting from the first row, not from where the reader stands, visits every reference.
      this.#list = { name, place, at: site.at, answer, current: current === 0 ? 0 : -1 };
      this.#draw(this.#list);
    } catch (error) {
      if (!signal.aborted) this.#frame(name, [messageOf(error)], []);
    }
  }

  #close() {
    this.#pending.abort();
    this.#list = null;
    setSessionValue("references", null);
    this.#panel.replaceChildren();
    delete document.documentElement.dataset.references;
  }

  /** @param {List} list */
  async #loadMore(list) {
    const start = list.answer.references.length;
    try {
      const more = await api("references", { ...list.place, at: list.at, start, n: ROWS_PER_REQUEST });
      if (this.#list !== list || list.answer.references.length !== start) return;
      list.answer.references.push(...more.references);
      const { scrollTop } = find(".rows", this.#panel) ?? {};
      this.#draw(list);
      find(".rows", this.#panel)?.scrollTo({ top: scrollTop });
    } catch (error) {
      toast(messageOf(error));
    }
  }

  /**
   * @param {1 | -1} direction
   * @param {boolean} leavesFile
   */
  async #step(direction, leavesFile) {
    const list = this.#list;
    if (!list) return;
    const { references, total } = list.answer;
    let index = list.current + direction;
    while (leavesFile && references[index] && references[index].path === references[list.current]?.path)
      index += direction;
    if (index === references.length && index < total) await this.#loadMore(list);
    const row = links(".row", this.#panel)[index];
    if (row) row.click();
    else toast(`This is the ${direction > 0 ? "end" : "start"} of the list.`);
  }

  /** @param {number} index */
  #setCurrent(index) {
    if (!this.#list) return;
    this.#list.current = index;
    setSessionValue("references", this.#list);
    find("[aria-current]", this.#panel)?.removeAttribute("aria-current");
    const [rows, row] = [find(".rows", this.#panel), links(".row", this.#panel)[index]];
    if (!rows || !row) return;
    row.ariaCurrent = "true";
    find(".position", this.#panel)?.replaceChildren(`${index + 1} of `);
    revealInPane(rows, row);
  }

  /** @param {List} list */
  #draw(list) {
    const { symbol, total, isComplete, references } = list.answer;
    const more = element(
      "button",
      { type: "button" },
      `Show more (${(total - references.length).toLocaleString("en")} left)`,
    );
    more.addEventListener("click", () => this.#loadMore(list));
    const isStale = list.at !== site.at;
    const summary = [
      element("span", { class: "position" }),
      `${isComplete ? "" : "at least "}${counted(total, "reference")} · `,
      element(
        "a",
        { href: address("/references", { ...list.place, ...(isStale && { at: list.at }) }) },
        "Open as a page",
      ),
      ...(isStale ? [" · from another version of the index, so lines may have moved"] : []),
    ];
    this.#frame(symbol?.qualifiedName ?? list.name, summary, [
      ...rowsOf(list),
      ...(references.length < total ? [more] : []),
    ]);
    this.#setCurrent(list.current);
  }

  /**
   * @param {string} title
   * @param {(Node | string)[]} summary
   * @param {Node[]} rows
   */
  #frame(title, summary, rows) {
    document.documentElement.dataset.references = "open";
    const heading = element(
      "div",
      { class: "title" },
      element("h2", { title }, title),
      tool("up", "Previous reference (k)", () => this.#step(-1, false)),
      tool("down", "Next reference (j)", () => this.#step(1, false)),
      tool("close", "Close the references (q)", () => this.#close()),
    );
    this.#panel.replaceChildren(
      element("header", {}, heading, element("p", { class: "quiet", role: "status" }, ...summary)),
      element("div", { class: "rows" }, ...rows),
    );
  }
}

/** @param {List} list */
function rowsOf({ name, answer: { groups, references } }) {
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
      scope && element("span", { class: "quiet" }, scope),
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
