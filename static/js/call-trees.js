// Fills a node of a tree of callers or callees when it is first opened.

import { element } from "./dom.js";
import { messageOf, request } from "./site.js";

export function setUpCallTrees() {
  // `toggle` does not bubble.
  document.addEventListener("toggle", ({ target }) => target instanceof HTMLDetailsElement && fill(target), true);
}

/** @param {HTMLDetailsElement} node */
async function fill(node) {
  const { src } = node.dataset;
  if (!node.open || !src) return;
  delete node.dataset.src;
  const status = element("p", { class: "quiet loading", role: "status" }, "Loading…");
  node.querySelector(":scope > .loading")?.remove();
  node.append(status);
  try {
    status.outerHTML = await (await request(src)).text();
    node.querySelector(":scope > .unscripted")?.remove();
  } catch (error) {
    status.textContent = `${messageOf(error)} Close this and open it to try again.`;
    node.dataset.src = src;
  }
}
