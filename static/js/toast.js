import { element } from "./dom.js";

const SHOWN_MS = 3500;

// Screen readers announce changes only in a region that was already there.
const region = document.body.appendChild(element("div", { id: "toast", role: "status" }));
let timer = 0;

/** @param {string} message */
export function toast(message) {
  region.textContent = message;
  clearTimeout(timer);
  timer = setTimeout(() => region.replaceChildren(), SHOWN_MS);
}
