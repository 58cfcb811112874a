// The list of a symbol's references beside the source. It lives in the tab's session, so it stays open from file to file.

import { counted, element, find, isPlainClick, links, revealInPane, targetOf, tool } from "../dom.js";
import { bind } from "../keys.js";
import { sessionValue, setSessionValue } from "../preferences.js";
import { address, api, fileAddress, messageOf, separator, site } from "../site.js";
import { isLoadedAgain, onArriving, setStepValue, stepValue } from "../steps.js";
import { toast } from "../toast.js";
import { rowsOf } from "./reference-rows.js";

/** @typedef {{path: string, line: number, column: number}} Place */
/** @typedef {Place & {group: string, text: string, scope?: string}} Reference */
/**
 * @typedef {object} Answer
 * @property {{displayName: string}} symbol
 * @property {number} total
 * @property {boolean} isComplete
 * @property {boolean} isInDoubt whether the name may well mean another symbol
 * @property {string[]} blindSpots
 * @property {{group: string, title: string, count: number}[]} groups
 * @property {Reference[]} references
 */
/**
 * @typedef {object} List
 * @property {number} id
 * @property {string} name
 * @property {string} separator of the name's language
 * @property {Place} place
 * @property {string} at
 * @property {Answer} answer
 * @property {number} current the marked row, or -1
 * @property {number} [movedAt] the time of the last key
 * @property {string} moves the keys that have yet to be followed, out of `j`, `k`, `J` and `K`
 */

const ROWS_PER_REQUEST = 200;
/** A browser drops the keys that are pressed while it changes pages, so another file waits for a pause this long. */
const PAUSE_MS = 400;
/** Keys at most this far apart are one run, whose pace can lengthen the pause. */
const RUN_MS = 650;

export class References {
  /** @type {List | null} */
  #list = null;
  #pending = new AbortController();
  #isMoving = false;
  #isLeaving = false;
  #opening = 0;
  #panel = element("aside", { id: "references", "aria-label": "References" });

  /** @param {HTMLElement} workspace */
  constructor(workspace) {
    workspace.append(this.#panel);
    this.#restore(isLoadedAgain);
    onArriving((isReturn) => (isReturn ? this.#restore(true) : this.#noteRow()));
    this.#panel.addEventListener("click", (event) => {
      const row = targetOf(event, ".row");
      if (row && isPlainClick(event)) this.#follow(Number(row.dataset.index));
    });
    // The reader has turned to something else.
    addEventListener("click", (event) => targetOf(event, "a") && event.isTrusted && clearTimeout(this.#opening));
    bind("j k J K", (key) => this.#list !== null && this.#move(key));
    bind("q", () => this.#close());
    // Waits for the rest of the page to be set up, which follows a link to a line.
    queueMicrotask(() => this.#move(document.documentElement.dataset.earlyKeys ?? ""));
  }

  /**
   * Another page may have changed the list, so it is read again even where Back loads nothing.
   * @param {boolean} isReturn
   */
  #restore(isReturn) {
    this.#isLeaving = false;
    const list = (this.#list = sessionValue("references"));
    if (!list) return this.#close();
    const noted = stepValue("row");
    if (isReturn) Object.assign(list, { current: noted?.id === list.id ? noted.current : -1, moves: "" });
    this.#draw(list);
    this.#noteRow();
  }

  /** Ties the marked row to this step of the history. */
  #noteRow() {
    if (this.#list) setStepValue("row", { id: this.#list.id, current: this.#list.current });
  }

  /**
   * @param {string} name
   * @param {Place} place
   */
  async open(name, place) {
    this.#pending.abort();
    const { signal } = (this.#pending = new AbortController());
    this.#list = null;
    setSessionValue("references", null);
    this.#frame(name, ["Looking for references…"], []);
    try {
      /** @type {Answer} */
      const answer = await api("references", { ...place, at: site.at, n: ROWS_PER_REQUEST }, signal);
      const current = answer.references.findIndex(({ path, line }) => path === place.path && line === place.line);
      // Starting from the first row, not from where the reader stands, visits every reference.
      this.#list = {
        id: Date.now(),
        name,
        separator,
        place,
        at: site.at,
        answer,
        current: current ? -1 : 0,
        moves: "",
      };
      this.#draw(this.#list);
      this.#noteRow();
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

  /**
   * Returns whether the list has grown.
   * @param {List} list
   */
  async #loadMore(list) {
    const { references } = list.answer;
    const start = references.length;
    try {
      const more = await api("references", { ...list.place, at: list.at, start, n: ROWS_PER_REQUEST });
      if (this.#list !== list) return false;
      if (references.length === start) references.push(...more.references);
      const { scrollTop } = find(".rows", this.#panel) ?? {};
      this.#draw(list);
      find(".rows", this.#panel)?.scrollTo({ top: scrollTop });
    } catch (error) {
      toast(messageOf(error));
    }
    return references.length > start;
  }

  /**
   * Every key counts, even while rows are loading. Only the last row that they reach is opened.
   * @param {string} keys
   */
  async #move(keys) {
    const list = this.#list;
    if (!list) return;
    const gap = Date.now() - (list.movedAt ?? 0);
    if (keys) list.movedAt = Date.now();
    list.moves += keys;
    setSessionValue("references", list);
    if (this.#isMoving || !list.moves) return;
    this.#isMoving = true;
    const start = list.current;
    while (list.moves && this.#list === list) {
      list.current = await this.#rowAfter(list, list.moves[0]);
      list.moves = list.moves.slice(1);
    }
    this.#isMoving = false;
    if (this.#list !== list) return;
    this.#setCurrent(list.current);
    if (list.current !== start) this.#openCurrent(list, Math.max(PAUSE_MS, gap < RUN_MS ? 1.5 * gap : 0));
  }

  /**
   * @param {List} list
   * @param {number} pause
   */
  #openCurrent(list, pause) {
    const open = () => this.#list === list && links(".row", this.#panel)[list.current]?.click();
    clearTimeout(this.#opening);
    // A file that is still on its way is no longer wanted.
    if (this.#isLeaving) stop();
    this.#isLeaving = false;
    if (list.answer.references[list.current].path === site.path) open();
    else this.#opening = setTimeout(open, pause);
  }

  /**
   * @param {List} list
   * @param {string} key
   */
  async #rowAfter(list, key) {
    const { references, total } = list.answer;
    const direction = key.toLowerCase() === "j" ? 1 : -1;
    const skipped = /[JK]/.test(key) && references[list.current]?.path;
    for (let index = list.current + direction; index >= 0 && index < total; index += direction) {
      if (index === references.length && !(await this.#loadMore(list))) return list.current;
      if (references[index].path !== skipped) return index;
    }
    toast(`This is the ${direction > 0 ? "end" : "start"} of the list.`);
    return list.current;
  }

  /**
   * The row's link is about to be followed.
   * @param {number} index
   */
  #follow(index) {
    const reference = this.#list?.answer.references[index];
    const isHere = reference?.path === site.path;
    this.#isLeaving = !isHere;
    this.#setCurrent(index);
    if (isHere && location.hash === `#${reference.line}`) this.#noteRow();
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
    this.#frame(symbol.displayName, summary, [...rowsOf(list), ...(references.length < total ? [more] : [])]);
    find("header", this.#panel)?.append(...caveats(list));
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
      tool("up", "Previous reference (k)", () => this.#move("k")),
      tool("down", "Next reference (j)", () => this.#move("j")),
      tool("close", "Close the references (q)", () => this.#close()),
    );
    this.#panel.replaceChildren(
      element("header", {}, heading, element("p", { class: "quiet", role: "status" }, ...summary)),
      element("div", { class: "rows" }, ...rows),
    );
  }
}

/**
 * What keeps the list from being a fact.
 * @param {List} list
 */
function caveats({ place, at, answer }) {
  const href = fileAddress(place.path, { go: `${place.line}:${place.column}`, at });
  const doubt = ["This is a guess: the name may mean something else. ", element("a", { href }, "See the candidates")];
  const sentences = [...(answer.isInDoubt ? [doubt] : []), ...answer.blindSpots.map((sentence) => [sentence])];
  return sentences.map((parts) => element("p", { class: "caveat" }, ...parts));
}
