// The card of a name in a diff. It opens on hovering, on a tap and on `1`, and says in which revision it looked.

import { element, find, isPlainClick, targetOf } from "../dom.js";
import { bind } from "../keys.js";
import { address, api, messageOf, request, site } from "../site.js";
import { describe } from "../source/description.js";

/** @typedef {{basis: "indexed" | "line" | "spelling", rev: string, places: {path: string, line: number, column: number}[]}} Found */

const OPEN_MS = 400;
/** Time for the pointer to travel from the name to the card. */
const CLOSE_MS = 250;
const GAP = 4;
const UNFOUND = "This commit is not indexed, so the name was looked for in the default revision.";
const BASES = {
  indexed: "",
  line: "This commit is not indexed. This is what the same line means in the default revision.",
  spelling: "This commit is not indexed. This only has the same spelling in the default revision.",
};

/** @type {HTMLAnchorElement | null} the name whose card is open or on its way */
let wanted = null;
/** @type {Element | null} */
let pointed = null;
let [timer, isTouch] = [0, false];

/** @param {Event} event */
function nameAt(event) {
  return /** @type {HTMLAnchorElement | null} */ (targetOf(event, ".diff td:not(.gap) a"));
}

function close() {
  clearTimeout(timer);
  const card = find("#card");
  if (card?.contains(document.activeElement)) wanted?.focus({ preventScroll: true });
  card?.remove();
  wanted = null;
}

/** @param {HTMLAnchorElement} name */
async function contents(name) {
  /** @type {Found} */
  const { basis, rev, places } = await (await request(`${name.href}&format=json`)).json();
  const place = { ...places[0], rev };
  const answer = places.length ? await api("symbol", place) : { candidates: [] };
  if (basis === "spelling") answer.certainty = "name";
  const about = describe(name.text, answer);
  for (const link of about.querySelectorAll("a")) link.href = inRevision(link.href, rev);
  const others = places.length > 1 ? ` So have ${places.length - 1} more.` : "";
  if (BASES[basis]) about.append(element("p", { class: "quiet" }, places.length ? BASES[basis] + others : UNFOUND));
  const references = places.length
    ? address("/references", place)
    : address("/search", { refs: name.text, project: site.project, rev });
  const link = (/** @type {string} */ label, /** @type {string} */ href) =>
    element("a", { class: "button", href }, label);
  return [about, element("div", { class: "actions" }, link("Definition", name.href), link("References", references))];
}

/**
 * @param {string} href
 * @param {string} rev
 */
function inRevision(href, rev) {
  const url = new URL(href);
  if (rev) url.searchParams.set("rev", rev);
  else url.searchParams.delete("rev");
  return url.href;
}

/** @param {HTMLAnchorElement} name */
async function open(name) {
  close();
  wanted = name;
  const parts = await contents(name).catch((error) => [
    describe(name.text, { candidates: [], remark: messageOf(error) }),
  ]);
  if (wanted !== name || find("#card")) return;
  const card = element("div", { id: "card", role: "dialog", "aria-label": name.text }, ...parts);
  document.body.append(card);
  const [box, { width, height }] = [name.getBoundingClientRect(), card.getBoundingClientRect()];
  card.style.top = `${box.top - height - GAP >= GAP ? box.top - height - GAP : box.bottom + GAP}px`;
  card.style.left = `${Math.max(GAP, Math.min(box.left - 12, innerWidth - width - GAP))}px`;
  return card;
}

document.addEventListener("pointermove", (event) => {
  const [name, card] = [event.buttons ? null : nameAt(event), targetOf(event, "#card")];
  if (event.pointerType === "touch" || (name ?? card) === pointed) return;
  pointed = name ?? card;
  clearTimeout(timer);
  if (card || (name && name === wanted)) return;
  timer = name ? setTimeout(() => open(name), OPEN_MS) : setTimeout(close, CLOSE_MS);
});
document.addEventListener("pointerdown", (event) => {
  isTouch = event.pointerType === "touch";
  if (!targetOf(event, "#card")) close();
});
document.addEventListener("click", (event) => {
  const name = nameAt(event);
  // A finger cannot hover, so its tap opens the card. `detail` is 0 for a click made by a key.
  if (!name || !isTouch || !event.detail || !isPlainClick(event)) return;
  event.preventDefault();
  void open(name);
});
for (const type of ["scroll", "pagehide"]) addEventListener(type, close);
bind("1", () => {
  const name = [document.activeElement, pointed].find((own) => own?.matches(".diff td:not(.gap) a"));
  if (!(name instanceof HTMLAnchorElement)) return false;
  void open(name).then((card) => card && find(".actions > *", card)?.focus({ preventScroll: true }));
});
bind("Escape", () => wanted !== null && close());
