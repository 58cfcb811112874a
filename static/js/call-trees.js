// Fills a node of a tree of callers or callees when it is first opened, and opens the same nodes again after Back.

import { element } from "./dom.js";
import { messageOf, request } from "./site.js";
import { isLoadedAgain, onLeaving, setStepValue, stepValue } from "./steps.js";

/** @typedef {{index: number, inner: Opened}[]} Opened the open nodes of one level, each with those within it */

/** @type {WeakMap<HTMLDetailsElement, Promise<void>>} */
const fillings = new WeakMap();

export function setUpCallTrees() {
  const main = document.querySelector("main");
  if (!main?.querySelector("details[data-src], .calls details")) return;
  // `toggle` does not bubble.
  main.addEventListener("toggle", ({ target }) => target instanceof HTMLDetailsElement && fill(target), true);
  onLeaving(() => setStepValue("tree", { opened: openedIn(main), top: scrollY }));
  const left = isLoadedAgain && stepValue("tree");
  if (left) void reopen(main, left.opened).then(() => scrollTo(0, left.top));
}

/** @param {Element} parent */
function nodesIn(parent) {
  return [...parent.querySelectorAll("details")].filter(
    (node) => node.parentElement?.closest("details, main") === parent,
  );
}

/**
 * @param {Element} parent
 * @returns {Opened}
 */
function openedIn(parent) {
  return nodesIn(parent).flatMap((node, index) => (node.open ? [{ index, inner: openedIn(node) }] : []));
}

/**
 * @param {Element} parent
 * @param {Opened} opened
 */
async function reopen(parent, opened) {
  const nodes = nodesIn(parent);
  const levels = opened.map(async ({ index, inner }) => {
    const node = nodes[index];
    if (!node) return;
    node.open = true;
    await fill(node);
    await reopen(node, inner);
  });
  await Promise.all(levels);
}

/** @param {HTMLDetailsElement} node */
function fill(node) {
  if (node.open && node.dataset.src && !fillings.has(node)) fillings.set(node, load(node, node.dataset.src));
  return fillings.get(node);
}

/**
 * @param {HTMLDetailsElement} node
 * @param {string} src
 */
async function load(node, src) {
  const status = element("p", { class: "quiet loading", role: "status" }, "Loading…");
  node.querySelector(":scope > .loading")?.remove();
  node.append(status);
  try {
    status.outerHTML = await (await request(src)).text();
    node.querySelector(":scope > .unscripted")?.remove();
  } catch (error) {
    status.textContent = `${messageOf(error)} Close this and open it to try again.`;
    fillings.delete(node);
  }
}
