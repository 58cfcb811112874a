// A text field with a list of choices under it, as the palette and the search box both have.

import { element } from "./dom.js";

/** Long enough to skip the keys of a fast typist, short enough not to be felt. */
const PAUSE_MS = 50;

export class Combobox {
  #input;
  #selected = -1;
  #pending = new AbortController();

  /**
   * @param {HTMLInputElement} input
   * @param {string} id of the list
   * @param {string} label of the list
   */
  constructor(input, id, label) {
    this.#input = input;
    this.list = element("div", { id, role: "listbox", "aria-label": label });
    input.role = "combobox";
    input.ariaAutoComplete = "list";
    input.ariaExpanded = "false";
    input.setAttribute("aria-controls", id);
    // The field keeps the focus while a choice is clicked.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
    input.addEventListener("keydown", (event) => {
      const count = this.list.children.length;
      if (!count || event.isComposing || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
      event.preventDefault();
      this.select(event.key === "ArrowDown" ? (this.#selected + 1) % count : Math.max(this.#selected, 0) - 1);
      if (this.#selected < 0) this.select(count - 1);
    });
  }

  get choice() {
    return /** @type {HTMLElement | undefined} */ (this.list.children[this.#selected]);
  }

  /**
   * Runs `load` once typing pauses. A later call or `close` drops it, so a slow answer never replaces a newer one.
   * @template T
   * @param {(signal: AbortSignal) => Promise<T>} load
   * @returns {Promise<T | undefined>} `undefined` if it was dropped
   */
  async latest(load) {
    this.#pending.abort();
    const { signal } = (this.#pending = new AbortController());
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    try {
      const answer = await load(signal);
      return signal.aborted ? undefined : answer;
    } catch (error) {
      if (!signal.aborted) throw error;
      return undefined;
    }
  }

  /** @param {HTMLElement[]} options */
  show(options) {
    options.forEach((option, index) => {
      Object.assign(option, { id: `${this.list.id}-${index}`, role: "option", tabIndex: -1 });
    });
    this.list.replaceChildren(...options);
    this.#input.ariaExpanded = String(options.length > 0);
    this.select(-1);
  }

  close() {
    this.#pending.abort();
    this.show([]);
  }

  /** @param {number} index */
  select(index) {
    this.choice?.removeAttribute("aria-selected");
    this.#selected = index;
    const { choice } = this;
    if (!choice) return this.#input.removeAttribute("aria-activedescendant");
    choice.ariaSelected = "true";
    this.#input.setAttribute("aria-activedescendant", choice.id);
    choice.scrollIntoView({ block: "nearest" });
  }
}
