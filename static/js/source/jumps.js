// Keeps a jump within the file on the page, where a link would load all of it again.

import { isPlainClick, targetOf } from "../dom.js";
import { lineAddress, site } from "../site.js";

/**
 * @param {import("./listing.js").Listing} listing
 * @param {import("./names.js").Names} names
 * @param {import("./selection.js").LineSelection} selection
 */
export function setUpJumps(listing, names, selection) {
  if (!names.areIndexed) return;
  let latest = 0;

  /**
   * @param {HTMLAnchorElement} link
   * @param {string} position as `LINE:COLUMN`
   */
  async function follow(link, position) {
    const [[line, column], ticket, from] = [position.split(":").map(Number), ++latest, history.state];
    link.ariaBusy = "true";
    // If this fails, the link's own page says why.
    const answer = await names.lookUp({ line, column }).catch(() => null);
    link.ariaBusy = null;
    if (ticket !== latest || history.state !== from) return;
    const to = answer?.destination;
    if (to?.path === site.path && listing.has(to.line)) selection.jumpTo(`#${to.line}`);
    else location.assign(link.href);
  }

  document.addEventListener("click", (event) => {
    const link = targetOf(event, ":is(#src, #card, #references, #palette) a[href]:not(.inc, .l, .hl)");
    if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented || !isPlainClick(event)) return;
    const position = link.pathname === location.pathname && new URLSearchParams(link.search).get("go");
    const line = Number(link.hash.slice(1));
    if (position && link.closest("#src, #card")) void follow(link, position);
    else if (listing.has(line) && isSameAddress(link, lineAddress(site.path, line))) selection.jumpTo(link.hash);
    else return;
    event.preventDefault();
  });
}

/**
 * The server and the scripts escape different characters.
 * @param {HTMLAnchorElement} link
 * @param {string} address
 */
function isSameAddress(link, address) {
  const spelt = (/** @type {URL} */ url) => `${url.origin}${decodeURIComponent(url.pathname)}?${url.searchParams}`;
  return link.origin === location.origin && spelt(new URL(link.href)) === spelt(new URL(address, location.href));
}
