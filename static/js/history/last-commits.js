// Adds each entry's last commit to a listing, which has not waited for it.

import { element, find, links } from "../dom.js";
import { api, messageOf, site } from "../site.js";

/** @typedef {{summary: string, author: string, date: string, url: string}} LastCommit */

/** @param {string} text */
function remark(text) {
  find("#dirlist")?.after(element("p", { class: "readme people" }, text));
}

/** @param {{entries: Record<string, LastCommit>, isComplete: boolean}} answer */
function show({ entries, isComplete }) {
  const byName = new Map(Object.entries(entries));
  for (const link of links("#dirlist tr:not(.parent) td.name > a")) {
    // A chain of directories is one row.
    const commit = byName.get(link.text.split("/")[0]);
    if (!commit) continue;
    const { summary, author, date, url } = commit;
    const title = `${author}: ${summary}`;
    link.after(element("a", { class: "last-commit", href: url, title, rel: "nofollow" }, summary || "No message"));
    link.closest("tr")?.querySelector(".date")?.replaceChildren(date);
  }
  if (!isComplete) remark("The oldest commits were not found in time, so some rows keep the date of their files.");
}

api("last-commits", { path: site.path }).then(show, (error) => remark(messageOf(error)));
