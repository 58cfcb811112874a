// Fetches the diff of each file of a comparison as it comes into sight.

import { element, find, links } from "../dom.js";
import { messageOf, request } from "../site.js";

/** More would only queue on the server, ahead of other readers. */
const AT_ONCE = 2;

/** @type {Set<Element>} the sections that are near the window and still empty */
const waiting = new Set();
let running = 0;

const observer = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) waiting[isIntersecting ? "add" : "delete"](target);
    next();
  },
  { rootMargin: "0px 0px 100% 0px" },
);

function next() {
  for (const section of waiting) {
    if (running === AT_ONCE) return;
    waiting.delete(section);
    observer.unobserve(section);
    running++;
    void fill(section).finally(() => {
      running--;
      next();
    });
  }
}

/** @param {Element} section */
async function fill(section) {
  const [link] = links(".tally a", section);
  try {
    const page = new DOMParser().parseFromString(await (await request(link.href)).text(), "text/html");
    section.append(...page.querySelectorAll(".changed-file > :is(.remark, #difftable)"));
    find("#difftable", section)?.removeAttribute("id");
    for (const count of page.querySelectorAll(".tally > *")) link.before(count, " ");
  } catch (error) {
    section.append(element("p", { class: "remark" }, messageOf(error)));
  }
}

for (const section of document.querySelectorAll(".comparison > .changed-file")) observer.observe(section);
