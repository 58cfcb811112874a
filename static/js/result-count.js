// A first result page may say "25 or more". This fetches the exact total and counts, and puts them in its place.

import { find, links } from "./dom.js";
import { request, site } from "./site.js";

/** Someone who leaves sooner has no use for the count, which may read every candidate file. */
const DELAY_MILLISECONDS = 400;
const COUNTED_PARTS = ["#results > .pagetitle", "#results > .slider", "#facets"];

export function setUpResultCount() {
  const [link] = links("a.count-all");
  // If this fails, the link is still there to be followed.
  if (link) setTimeout(() => fillIn(link.href).catch(() => {}), DELAY_MILLISECONDS);
}

/** @param {string} url */
async function fillIn(url) {
  const counted = new DOMParser().parseFromString(await (await request(url)).text(), "text/html");
  if (counted.body.dataset.at !== site.at || !find(COUNTED_PARTS[0], counted)) return;
  // A count that ran out of time comes with a notice, which is the whole page's to show.
  if (find("#results > .notice", counted) && !find("#results > .notice")) return;
  for (const part of COUNTED_PARTS) {
    const shown = find(part);
    if (!shown?.contains(document.activeElement)) shown?.replaceChildren(...(find(part, counted)?.childNodes ?? []));
  }
}
