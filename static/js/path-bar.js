// The keys for a path's other views.

import { find, links } from "./dom.js";
import { bind } from "./keys.js";
import { address, site } from "./site.js";
import { toast } from "./toast.js";

export function setUpPathBar() {
  const crumbs = find(".crumbs");
  if (!crumbs) return;
  // Where the path is too long, its end matters most.
  new ResizeObserver(() => (crumbs.scrollLeft = crumbs.scrollWidth)).observe(crumbs);
  bind("h", () => open(tab("History")));
  if (!find("#src")) return;
  bind("b B", () => open(tab("Annotate")?.ariaCurrent ? tab("Source") : tab("Annotate")));
  bind("a", () => location.assign(address("/counterpart", { path: site.path })));
}

/** @param {string} label */
function tab(label) {
  return links(".tabs a").find((link) => link.text === label);
}

/** @param {HTMLAnchorElement | undefined} link */
function open(link) {
  if (link) link.click();
  else toast("This path has no history.");
}
