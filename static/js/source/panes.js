// The tree and the outline are columns in a wide window, where the choice is remembered, and drawers in a narrow one.

import { find, tool } from "../dom.js";
import { bind } from "../keys.js";
import { setPreference } from "../preferences.js";

const root = document.documentElement;
const narrow = matchMedia("(width < 1100px)");

export class Pane {
  #name;
  #pane;

  /**
   * @param {"tree" | "outline"} name
   * @param {HTMLElement} pane
   * @param {string} label of the button that shows and hides it
   * @param {() => void} shown runs each time it appears
   */
  constructor(name, pane, label, shown) {
    this.#name = name;
    this.#pane = pane;
    this.button = tool(name, label, () => this.toggle());
    this.button.setAttribute("aria-controls", pane.id);
    new ResizeObserver(() => {
      const [was, is] = [this.button.ariaExpanded, String(this.#isShown)];
      this.button.ariaExpanded = is;
      if (is === "true" && was !== is) shown();
    }).observe(pane);
    this.button.ariaExpanded = "false";

    const closeDrawer = () => root.dataset.drawer === name && delete root.dataset.drawer;
    bind("Escape", closeDrawer);
    document.addEventListener(
      "click",
      (event) => {
        if (root.dataset.drawer !== name || !(event.target instanceof Element)) return;
        const isInside = pane.contains(event.target);
        if (this.button.contains(event.target) || (isInside && !event.target.closest("a"))) return;
        closeDrawer();
        // A tap beside a drawer only closes it.
        if (!isInside) event.preventDefault();
        if (!isInside) event.stopPropagation();
      },
      true,
    );
  }

  get #isShown() {
    return this.#pane.checkVisibility();
  }

  show() {
    if (!this.#isShown) this.toggle();
  }

  toggle() {
    // References and blame each need the room of the outline's column.
    const hasColumn = this.#name === "tree" || (find(".workspace[data-outline]") && !root.dataset.references);
    const isDrawer = narrow.matches || !hasColumn;
    if (root.dataset.drawer === this.#name) delete root.dataset.drawer;
    else if (isDrawer) root.dataset.drawer = this.#name;
    else setPreference(this.#name, this.#isShown ? "off" : "on");
  }
}
