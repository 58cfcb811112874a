import { element } from "./dom.js";

/**
 * Where the characters of `typed` lie in `text`, ignoring case: together if they can be, else spread out in order.
 * @param {string} text
 * @param {string} typed
 * @returns {number[] | null} indexes of code points
 */
export function matchPositions(text, typed) {
  const fold = (/** @type {string} */ characters) => [...characters].map((character) => character.toLowerCase());
  const [letters, wanted] = [fold(text), fold(typed.replace(/\s/g, ""))];
  const start = letters.findIndex((_, from) => wanted.every((letter, offset) => letters[from + offset] === letter));
  if (start >= 0) return wanted.map((_, offset) => start + offset);
  let at = -1;
  const positions = wanted.map((letter) => (at = letters.indexOf(letter, at + 1)));
  return positions.includes(-1) ? null : positions;
}

/**
 * `text` with the characters that match in `<mark>`.
 * @param {string} text
 * @param {string} typed
 */
export function emphasised(text, typed) {
  const positions = new Set(matchPositions(text, typed));
  return [...text].map((character, index) => (positions.has(index) ? element("mark", {}, character) : character));
}
