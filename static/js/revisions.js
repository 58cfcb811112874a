// Makes the menu of revisions, and an old revision's link to the current one, keep the reader's line.

import { links } from "./dom.js";
import { site } from "./site.js";

export function setUpRevisions() {
  setUpMenu();
  const current = links("main > .notice a").find((link) => link.text === "Current version");
  if (!current || !site.commit) return;
  const plain = current.href;
  const aim = () => {
    const [url, line] = [new URL(plain), lineBeingRead()];
    if (line)
      for (const [name, value] of Object.entries({ from: `${site.path}@${site.commit}`, line }))
        url.searchParams.set(name, value);
    current.href = url.href;
  };
  for (const type of ["pointerdown", "focus"]) current.addEventListener(type, aim);
}

function setUpMenu() {
  const menu = document.getElementById("switcher");
  if (!(menu instanceof HTMLDetailsElement)) return;
  menu.addEventListener("toggle", () => {
    const line = lineBeingRead();
    for (const link of menu.querySelectorAll("a")) {
      const url = new URL(link.href);
      if (line) url.searchParams.set("line", line);
      else url.searchParams.delete("line");
      link.href = url.href;
    }
  });
  document.addEventListener("click", (event) => {
    if (event.target instanceof Node && !menu.contains(event.target)) menu.open = false;
  });
  menu.addEventListener("keydown", (event) => {
    if (event.key === "Escape") menu.open = false;
  });
}

function lineBeingRead() {
  return /^#(\d+)/.exec(location.hash)?.[1] ?? firstLineInSight();
}

/** @returns {string | undefined} Nothing while the page is at its top. */
function firstLineInSight() {
  if (scrollY === 0) return undefined;
  const top = document.getElementById("pathbar")?.getBoundingClientRect().bottom ?? 0;
  const isInSight = (/** @type {Element} */ element) => element.getBoundingClientRect().bottom > top;
  const chunk = [...document.querySelectorAll("#src .chunk")].find(isInSight);
  return [...(chunk?.querySelectorAll(".l, .hl") ?? [])].find(isInSight)?.getAttribute("name") ?? undefined;
}
