// Keeps the page of the first indexing run up to date, and opens the real page when there is one.

import { find } from "./dom.js";

const INTERVAL_MS = 1000;

export function setUpProgress() {
  if (find("#progress")) setTimeout(refresh, INTERVAL_MS);
}

async function refresh() {
  try {
    const html = await (await fetch(location.href, { headers: { Accept: "text/html" } })).text();
    const progress = find("#progress", new DOMParser().parseFromString(html, "text/html"));
    if (!progress) return location.reload();
    find("#progress")?.replaceWith(progress);
  } catch {
    find("#progress .activity")?.replaceChildren("Waiting for the server to answer");
  }
  setTimeout(refresh, INTERVAL_MS);
}
