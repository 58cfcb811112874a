// The keys for a path's other views.

import { find, links } from "./dom.js";
import { bind } from "./keys.js";
import { toast } from "./toast.js";

export function setUpPathBar() {
  const crumbs = find(".crumbs");
  if (!crumbs) return;
  // Where the path is too long, its end matters most.
  new ResizeObserver(() => (crumbs.scrollLeft = crumbs.scrollWidth)).observe(crumbs);
  bind("h", () => open(tab("History")));
  if (!find("#src")) return;
  bind("b B", () => open(tab("Annotate")?.ariaCurrent ? tab("Source") : tab("Annotate")));
  bind("a", () => open(tab("Header/source"), "No header or source file has the name of this one."));
}

/** @param {string} label */
function tab(label) {
  return links(".tabs a").find((link) => link.text === label);
}

/**
 * @param {HTMLAnchorElement | undefined} link
 * @param {string} [otherwise] what to say if there is none
 */
function open(link, otherwise = "This path has no history.") {
  if (link) link.click();
  else toast(otherwise);
}
