// Makes the menu of revisions keep the reader's line.

export function setUpRevisions() {
  const menu = document.getElementById("switcher");
  if (!(menu instanceof HTMLDetailsElement)) return;
  menu.addEventListener("toggle", () => {
    const line = /^#(\d+)/.exec(location.hash)?.[1] ?? firstLineInSight(menu);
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

/**
 * @param {HTMLElement} menu
 * @returns {string | undefined} Nothing while the page is at its top.
 */
function firstLineInSight(menu) {
  if (scrollY === 0) return undefined;
  const top = menu.getBoundingClientRect().bottom;
  const isInSight = (/** @type {Element} */ element) => element.getBoundingClientRect().bottom > top;
  const chunk = [...document.querySelectorAll("#src .chunk")].find(isInSight);
  return [...(chunk?.querySelectorAll(".l, .hl") ?? [])].find(isInSight)?.getAttribute("name") ?? undefined;
}
