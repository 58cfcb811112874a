// Keeps the status page and the page of a first indexing run up to date. The latter gives way to the real page.

import { find } from "./dom.js";

const INTERVAL_MS = 1000;
const IDLE_INTERVAL_MS = 10_000;

export function setUpProgress() {
  if (find("#progress")) setTimeout(refreshProgress, INTERVAL_MS);
  if (find("#status")) planStatus();
}

/** This page as the server would draw it now. */
async function fetchPage() {
  const html = await (await fetch(location.href, { headers: { Accept: "text/html" } })).text();
  return new DOMParser().parseFromString(html, "text/html");
}

async function refreshProgress() {
  try {
    const progress = find("#progress", await fetchPage());
    if (!progress) return location.reload();
    swap(find("#progress"), progress);
  } catch {
    find("#progress .activity")?.replaceChildren("Waiting for the server to answer");
  }
  setTimeout(refreshProgress, INTERVAL_MS);
}

function planStatus() {
  setTimeout(refreshStatus, find(".status[data-busy]") ? INTERVAL_MS : IDLE_INTERVAL_MS);
}

async function refreshStatus() {
  // Someone may be copying an error.
  if (!document.hidden && !getSelection()?.toString()) {
    const page = await fetchPage().catch(() => null);
    const status = page && find(".status", page);
    if (status) swap(find(".status"), status);
  }
  planStatus();
}

/**
 * Makes `shown` look like `fresh`. Nodes that are the same stay, and with them the focus and whatever was unfolded.
 * @param {Node | null} shown
 * @param {Node} fresh
 */
function swap(shown, fresh) {
  if (!shown) return;
  if (shown instanceof HTMLDetailsElement && fresh instanceof HTMLDetailsElement) fresh.open = shown.open;
  if (shown instanceof Element && fresh instanceof Element && shown.matches(".status")) {
    shown.toggleAttribute("data-busy", fresh.hasAttribute("data-busy"));
  }
  if (!shown.cloneNode().isEqualNode(fresh.cloneNode())) {
    shown.parentNode?.replaceChild(fresh, shown);
    return;
  }
  const [old, wanted] = [[...shown.childNodes], [...fresh.childNodes]];
  for (const node of old.slice(wanted.length)) node.remove();
  wanted.forEach((node, index) => (old[index] ? swap(old[index], node) : shown.appendChild(node)));
}
