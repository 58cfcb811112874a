// The list of a file's definitions beside its text.

import { element, find, links, revealInPane } from "../dom.js";
import { bind } from "../keys.js";
import { qualified, separator } from "../site.js";
import { Pane } from "./panes.js";

/**
 * @typedef {object} Entry
 * @property {HTMLAnchorElement} link
 * @property {string} name
 * @property {string} scope such as "llvm::Value"
 * @property {number} line of its name
 * @property {number} end its last line
 * @property {boolean} isFunction
 */

/** @returns {Entry[]} in the order of their lines */
export function readOutline() {
  const entries = links("#outline li a").map((link) => {
    const line = Number(link.getAttribute("href")?.slice(1));
    const { scope = "", end = line } = link.dataset;
    return { link, name: link.text, scope, line, end: Number(end), isFunction: link.matches(".xf, .xmt") };
  });
  return entries.sort((one, other) => one.line - other.line);
}

/** @param {Entry[]} entries */
export function setUpOutline(entries) {
  const [outline, filter] = [find("#outline"), find("#outline-filter")];
  if (!outline || !(filter instanceof HTMLInputElement)) return;
  const pane = new Pane("outline", outline, "Outline (o)", revealCurrent);
  find(".tabs")?.append(pane.button);
  new MutationObserver(revealCurrent).observe(document.documentElement, { attributeFilter: ["data-awaiting"] });
  bind("o", () => {
    pane.show();
    filter.focus({ preventScroll: true });
    filter.select();
  });

  const status = element("p", { class: "quiet", role: "status" });
  filter.after(status);
  filter.hidden = false;
  filter.addEventListener("input", () => {
    const typed = filter.value.toLowerCase().replaceAll(separator, "::");
    const words = typed.split(/\s+/);
    for (const { link, name, scope } of entries) {
      // A namespace that holds the whole file would match everything, so scopes count only when asked for.
      const text = (typed.includes("::") ? `${scope}::${name}` : name).toLowerCase().replaceAll(separator, "::");
      link.parentElement?.toggleAttribute("hidden", !words.every((word) => text.includes(word)));
    }
    status.textContent = shownLinks().length ? "" : "No definition has that in its name.";
  });
  outline.addEventListener("keydown", (event) => {
    const stops = [filter, ...shownLinks()];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0 && stops[1]) {
      stops[1].click();
      filter.blur();
    } else return;
    event.preventDefault();
  });
  outline.addEventListener("mouseover", ({ target }) => {
    const entry = entries.find(({ link }) => link === target);
    if (entry) entry.link.title = `${entry.link.dataset.kind} ${qualified(entry.scope, entry.name)}`;
  });
}

/** @param {Entry | undefined} entry the definition being read */
export function markInOutline(entry) {
  find("#outline [aria-current]")?.removeAttribute("aria-current");
  entry?.link.setAttribute("aria-current", "location");
  if (!find("#outline:hover")) revealCurrent();
}

function revealCurrent() {
  const [list, current] = [find("#outline ol"), find("#outline [aria-current]")];
  if (list && current?.checkVisibility()) revealInPane(list, current);
}

function shownLinks() {
  return links("#outline li:not([hidden]) a");
}
