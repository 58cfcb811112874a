// The lines of a source page. The server sends them in chunks, with no element for a line: a line is the link that
// holds its number and everything up to the next such link. Most chunks of a long file arrive as unparsed markup,
// which is built when it is first needed, or else soon after, so that the browser's find reaches it.

import { element, links } from "../dom.js";

const NUMBER = ".l, .hl";

/** What stands among the code without being part of it. */
export const NOT_CODE = `${NUMBER}, .blame, .fold, .fold-note`;

/** Building stops this often to let the browser draw and hear the reader. */
const SLICE_MS = 6;
/** Lets the first picture reach the screen. */
const FIRST_PAUSE_MS = 100;

export class Listing {
  /** @type {Map<Element, HTMLAnchorElement[]>} */
  #numbers = new Map();
  /** @type {((chunk: HTMLElement) => void)[]} */
  #watchers = [];
  /** @type {Promise<string[]> | undefined} */
  #texts;
  #chunkLines;

  /** @param {HTMLElement} pre */
  constructor(pre) {
    this.pre = pre;
    this.chunks = /** @type {HTMLElement[]} */ ([...pre.children]);
    /** Whether the server left chunks to be built. */
    this.isLong = this.chunks.some((chunk) => chunk.classList.contains("deferred"));
    const opening = this.#numbersIn(this.chunks[0]);
    this.#chunkLines = opening.length;
    this.first = Number(opening[0].name);
    this.last = Number(this.#numbersIn(this.chunks[this.chunks.length - 1]).at(-1)?.name);

    /** @type {Set<HTMLElement>} the chunks in or near the window */
    this.inSight = new Set();
    const observer = new IntersectionObserver((changes) => changes.forEach((change) => this.#sighted(change)), {
      rootMargin: "50% 0px",
    });
    for (const chunk of this.chunks) observer.observe(chunk);

    requestAnimationFrame(() => setTimeout(() => this.#gradually((chunk) => this.built(chunk)), FIRST_PAUSE_MS));
    // The browser's find and selecting all cannot wait for the rest.
    addEventListener("keydown", (event) => {
      if ((event.ctrlKey || event.metaKey) && /^[afg]$/.test(event.key) && !event.defaultPrevented) this.#buildAll();
    });
    addEventListener("beforeprint", () => this.#buildAll());
  }

  /** @param {Element} chunk */
  built(chunk) {
    if (chunk.classList.contains("deferred")) {
      chunk.innerHTML = chunk.textContent;
      chunk.classList.remove("deferred");
    }
    return chunk;
  }

  #buildAll() {
    for (const chunk of this.chunks) this.built(chunk);
  }

  /** @param {(chunk: HTMLElement) => void} action runs on each chunk in turn */
  async #gradually(action) {
    let pauseAt = 0;
    for (const chunk of this.chunks) {
      if (performance.now() > pauseAt) {
        await new Promise((resolve) => setTimeout(resolve));
        pauseAt = performance.now() + SLICE_MS;
      }
      action(chunk);
    }
  }

  /** The text of every line, without its line feed. */
  allTexts() {
    /** @type {string[]} */
    const texts = [];
    return (this.#texts ??= this.#gradually((chunk) => texts.push(...this.#textsIn(chunk))).then(() => texts));
  }

  /** @param {HTMLElement} chunk */
  #textsIn(chunk) {
    const { from, to } = this.linesOf(chunk);
    const lines = Array.from({ length: to - from + 1 }, (_, index) => from + index);
    if (this.pre.matches("[data-annotated] > *")) return lines.map((line) => this.text(line).slice(0, -1));
    // Without blame, only its number stands before a line, and no node need be visited.
    const numbered = this.built(chunk).textContent.split("\n");
    return lines.map((line, index) => numbered[index].slice(String(line).length));
  }

  /**
   * The first definition of a name.
   * @param {string} name
   */
  definition(name) {
    const word = name.match(/\w+/)?.[0] ?? "";
    for (const chunk of this.chunks) {
      if (chunk.classList.contains("deferred") && !chunk.textContent.includes(word)) continue;
      const found = this.built(chunk).querySelector(`a[name="${CSS.escape(name)}"]`);
      if (found) return found;
    }
    return null;
  }

  /** @param {IntersectionObserverEntry} change */
  #sighted({ target, isIntersecting }) {
    const chunk = /** @type {HTMLElement} */ (target);
    if (!isIntersecting) return void this.inSight.delete(chunk);
    this.built(chunk);
    this.inSight.add(chunk);
    for (const watcher of this.#watchers) watcher(chunk);
  }

  /** @param {(chunk: HTMLElement) => void} watcher runs each time a chunk comes into sight */
  watch(watcher) {
    this.#watchers.push(watcher);
  }

  /** @param {Element} chunk */
  #numbersIn(chunk) {
    const numbers = this.#numbers.get(chunk) ?? links(NUMBER, this.built(chunk));
    this.#numbers.set(chunk, numbers);
    return numbers;
  }

  /** @param {HTMLElement} chunk */
  linesOf(chunk) {
    const from = this.first + this.chunks.indexOf(chunk) * this.#chunkLines;
    return { from, to: Math.min(from + this.#chunkLines - 1, this.last) };
  }

  /** @param {number} line */
  has(line) {
    return line >= this.first && line <= this.last;
  }

  /** @param {number} line */
  chunkOf(line) {
    return this.chunks[Math.floor((line - this.first) / this.#chunkLines)];
  }

  /** @param {number} line */
  numberLink(line) {
    return this.#numbersIn(this.chunkOf(line))[(line - this.first) % this.#chunkLines];
  }

  /**
   * The nodes of a line, from its number to its line feed.
   * @param {number} line
   */
  #nodes(line) {
    /** @type {ChildNode[]} */
    const nodes = [this.numberLink(line)];
    for (let node = nodes[0].nextSibling; node && !matches(node, `${NUMBER}, .line`); node = node.nextSibling) {
      nodes.push(node);
    }
    return nodes;
  }

  /**
   * With its line feed.
   * @param {number} line
   */
  text(line) {
    return this.#nodes(line).map(codeIn).join("");
  }

  /**
   * Part of a line, by offsets in its text.
   * @param {number} line
   * @param {number} start
   * @param {number} end
   */
  range(line, start, end) {
    const range = new Range();
    let offset = 0;
    for (const text of this.#nodes(line).flatMap(textNodesIn)) {
      if (offset <= start && start < offset + text.length) range.setStart(text, start - offset);
      if (offset < end && end <= offset + text.length) range.setEnd(text, end - offset);
      offset += text.length;
    }
    return range;
  }

  /**
   * The line and column of a token, from 1 and in characters, as the API counts them.
   * @param {Node} token
   */
  position(token) {
    let [node, column] = [token.previousSibling, 1];
    for (; node && !matches(node, NUMBER); node = node.previousSibling) column += [...codeIn(node)].length;
    return { line: Number(node?.textContent), column };
  }

  /**
   * Gives a line an element of its own.
   * @param {number} line
   */
  row(line) {
    const number = this.numberLink(line);
    if (number.parentElement?.matches(".line")) return number.parentElement;
    const [row, nodes, focused] = [element("span", { class: "line" }), this.#nodes(line), document.activeElement];
    number.before(row);
    row.append(...nodes);
    if (focused instanceof HTMLElement && row.contains(focused)) focused.focus({ preventScroll: true });
    return row;
  }

  /**
   * The fewest elements that hold exactly these lines: whole chunks where they fit, else rows.
   * @param {number} from
   * @param {number} to
   */
  blocks(from, to) {
    const blocks = [];
    for (let line = from; line <= to;) {
      const isWholeChunk = (line - this.first) % this.#chunkLines === 0 && line + this.#chunkLines - 1 <= to;
      blocks.push(isWholeChunk ? this.chunkOf(line) : this.row(line));
      line += isWholeChunk ? this.#chunkLines : 1;
    }
    return blocks;
  }

  /** How far from the top of the window the code can be read. */
  get top() {
    return document.querySelector("#pathbar")?.getBoundingClientRect().bottom ?? 0;
  }

  /**
   * The line at a height in the window, or the nearest.
   * @param {number} y
   */
  lineAt(y) {
    const chunk = lastAbove(
      this.chunks.filter((chunk) => !chunk.hidden),
      y,
    );
    const numbers = this.#numbersIn(chunk).filter((number) => !number.parentElement?.hidden);
    return numbers.length ? Number(lastAbove(numbers, y).name) : this.linesOf(chunk).from;
  }

  /**
   * Scrolls to a line unless it is comfortably in sight.
   * @param {number} line
   */
  reveal(line) {
    const number = this.numberLink(line);
    const { top } = number.getBoundingClientRect();
    if (top < this.top + 48 || top > innerHeight * 0.55) number.scrollIntoView({ block: "start", inline: "nearest" });
    this.pre.scrollLeft = 0;
  }
}

/**
 * @param {Node} node
 * @param {string} selector
 */
function matches(node, selector) {
  return node instanceof Element && node.matches(selector);
}

/** @param {Node} node */
function codeIn(node) {
  return matches(node, NOT_CODE) ? "" : (node.textContent ?? "");
}

/**
 * @param {Node} node
 * @returns {Text[]}
 */
function textNodesIn(node) {
  if (node instanceof Text) return [node];
  return matches(node, NOT_CODE) ? [] : [...node.childNodes].flatMap(textNodesIn);
}

/**
 * @template {Element} T
 * @param {T[]} stacked elements from top to bottom
 * @param {number} y
 */
function lastAbove(stacked, y) {
  let [low, high] = [0, stacked.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (stacked[middle].getBoundingClientRect().top <= y) low = middle;
    else high = middle - 1;
  }
  return stacked[low];
}
