// Shows more lines around a matching line, in place.

import { element, find, links, targetOf } from "./dom.js";
import { bind } from "./keys.js";
import { api, messageOf, site } from "./site.js";
import { toast } from "./toast.js";

const LINES_PER_STEP = 3;

export function setUpContext() {
  const matches = links("main [data-path] a.s:has(> .l)");
  if (!matches.length) return;
  const label = "Show more lines";
  const button = element("button", {
    class: "expand",
    "data-icon": "expand",
    "aria-label": label,
    title: `${label} (x)`,
  });
  // The `x` key serves the keyboard, without doubling the stops of the Tab key.
  button.tabIndex = -1;
  for (const match of matches) match.before(button.cloneNode());
  document.addEventListener("click", (event) => {
    const match = targetOf(event, ".expand")?.nextElementSibling;
    if (match instanceof HTMLAnchorElement) void expand(match);
  });
  bind("x", () => {
    const match = document.activeElement;
    return match instanceof HTMLAnchorElement && match.matches(".s, .ctx") && expand(match);
  });
}

/** @param {HTMLAnchorElement} match */
async function expand(match) {
  const block = match.parentElement;
  const path = match.closest("[data-path]")?.getAttribute("data-path");
  if (!block || !path) return;
  const before = rowsOf(block);
  let [first, last] = [numberOf(match), numberOf(match)];
  while (before.has(first - 1)) first--;
  while (before.has(last + 1)) last++;
  try {
    const answers = await Promise.all([
      first > 1
        ? api("context", { at: site.at, path, from: Math.max(1, first - LINES_PER_STEP), to: first - 1 })
        : { lines: [] },
      api("context", { at: site.at, path, from: last, to: last + LINES_PER_STEP }),
    ]);
    const top = match.getBoundingClientRect().top;
    for (const line of answers.flatMap((answer) => answer.lines)) insert(block, match, line);
    markGaps(block);
    scrollBy(0, match.getBoundingClientRect().top - top);
  } catch (error) {
    toast(messageOf(error));
  }
}

/**
 * @param {HTMLElement} block
 * @param {HTMLAnchorElement} match
 * @param {{number: number, html: string}} line
 */
function insert(block, match, { number, html }) {
  const rows = rowsOf(block);
  if (rows.has(number)) return;
  const row = element("a", { class: "ctx", href: match.href }, element("span", { class: "l" }, String(number)), " ");
  row.hash = String(number);
  row.insertAdjacentHTML("beforeend", html);
  const next = [...rows].find(([other]) => other > number)?.[1];
  const place = next ? startOf(next) : find(".all", block);
  block.insertBefore(row, place).after(element("br"));
}

/** @param {HTMLElement} block */
function markGaps(block) {
  for (const gap of block.querySelectorAll(".gap")) gap.remove();
  const rows = rowsOf(block);
  for (const [number, row] of [...rows].slice(1)) {
    if (!rows.has(number - 1)) startOf(row).before(element("span", { class: "gap" }));
  }
}

/** @param {HTMLElement} block */
function rowsOf(block) {
  return new Map(links(".s, .ctx", block).map((row) => [numberOf(row), row]));
}

/** @param {HTMLElement} row */
function numberOf(row) {
  return Number(find(".l", row)?.textContent);
}

/** @param {HTMLElement} row */
function startOf(row) {
  return row.previousElementSibling?.matches(".expand") ? row.previousElementSibling : row;
}
