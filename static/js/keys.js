// Sends key presses to the parts of the page. key-help.js describes them to the reader.

import { targetOf } from "./dom.js";
import { preference } from "./preferences.js";

/** @typedef {(key: string) => unknown} Action Returning `false` leaves the key to the action bound before it. */

/** @type {Map<string, Action[]>} */
const actions = new Map();

/**
 * @param {string} keys values of `KeyboardEvent.key` with spaces between; "Mod+" stands for Ctrl or ⌘
 * @param {Action} action
 */
export function bind(keys, action) {
  for (const key of keys.split(" ")) actions.set(key, [action, ...(actions.get(key) ?? [])]);
}

export function setUpKeys() {
  document.addEventListener("keydown", (event) => {
    const key = nameOf(event);
    if (event.defaultPrevented || event.isComposing || !key || document.querySelector("dialog[open]")) return;
    const field = targetOf(event, "input:not([type=checkbox], [type=radio]), select, textarea");
    if (field && key === "Escape") {
      event.preventDefault();
      return field.blur();
    }
    if (key.length === 1 && (field || preference("keys") === "off")) return;
    if (actions.get(key)?.some((action) => action(key) !== false)) event.preventDefault();
  });
}

/** @param {KeyboardEvent} event */
function nameOf(event) {
  // Many layouts need AltGr or Option to type a bracket.
  if (event.getModifierState("AltGraph") || (event.altKey && /^[[\]]$/.test(event.key))) return event.key;
  if (event.altKey) return null;
  return event.ctrlKey || event.metaKey ? `Mod+${event.key}` : event.key;
}
