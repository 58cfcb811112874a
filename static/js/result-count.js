// A first result page may say "25 or more". This fetches the exact total and counts, and puts them in its place.
// A long list of references starts with its first rows, and is replaced whole.

import { find, links } from "./dom.js";
import { request, site } from "./site.js";

/** Someone who leaves sooner has no use for the count, which may read every candidate file. */
const DELAY_MILLISECONDS = 400;
const COUNTED_PARTS = ["#results > .pagetitle", "#results > .slider", "#facets"];

export function setUpResultCount() {
  const [link] = links("a.count-all");
  // If this fails, the link is still there to be followed.
  if (link) setTimeout(() => fillIn(link.href).catch(() => {}), DELAY_MILLISECONDS);
  const [whole] = links("a.whole-list");
  if (whole) replaceList(whole.href).catch(() => {});
}

/**
 * @param {string} url
 * @returns {Promise<Document | undefined>} nothing if the index has changed since this page was drawn
 */
async function fetchPage(url) {
  const page = new DOMParser().parseFromString(await (await request(url)).text(), "text/html");
  return page.body.dataset.at === site.at ? page : undefined;
}

/** @param {string} url */
async function replaceList(url) {
  const page = await fetchPage(url);
  const [shown, whole] = [find(".search-layout"), page && find(".search-layout", page)];
  if (!shown || !whole) return;
  const focused = shown.contains(document.activeElement) ? document.activeElement : null;
  // Someone who is typing in the form keeps it.
  if (focused && !(focused instanceof HTMLAnchorElement)) return;
  shown.replaceChildren(...whole.childNodes);
  if (focused)
    links(".search-layout a")
      .find((link) => link.href === focused.href)
      ?.focus({ preventScroll: true });
}

/** @param {string} url */
async function fillIn(url) {
  const counted = await fetchPage(url);
  if (!counted || !find(COUNTED_PARTS[0], counted)) return;
  // A count that ran out of time comes with a notice, which is the whole page's to show.
  if (find("#results > .notice", counted) && !find("#results > .notice")) return;
  for (const part of COUNTED_PARTS) {
    const shown = find(part);
    if (!shown?.contains(document.activeElement)) shown?.replaceChildren(...(find(part, counted)?.childNodes ?? []));
  }
}
