// Opens a file, a symbol or a line by name.

import { Combobox } from "./combobox.js";
import { element, find, isPlainClick, links, openDialog, targetOf } from "./dom.js";
import { emphasised, matchPositions } from "./fuzzy.js";
import { bind } from "./keys.js";
import { sessionValue, setSessionValue } from "./preferences.js";
import { api, messageOf, qualified, site, splitPath } from "./site.js";

/** @typedef {{kind: string, label: string, detail: string, url: string}} Item */
/** @typedef {"file" | "symbol" | undefined} Kind */

const RECENT_FILES = 12;
const OUTLINE_ITEMS = 100;

export function setUpPalette() {
  bind("t", () => openPalette("file"));
  bind("s", () => openPalette("symbol"));
  bind("Mod+k", () => openPalette(undefined));
  if (find("#src")) bind("l", () => openPalette(undefined, ":"));
  const button = element("button", { type: "button", class: "labelled", "data-icon": "file" }, "Go to file");
  button.append(element("kbd", { "aria-hidden": "true" }, "t"));
  button.addEventListener("click", () => openPalette(undefined));
  find(".site")?.prepend(button);
  if (find(".workspace")) rememberFile();
}

/**
 * @param {Kind} kind
 * @param {string} [typed]
 */
function openPalette(kind, typed = "") {
  const label = `Go to a ${kind ?? "file or symbol"}`;
  const input = element("input", {
    "aria-label": label,
    placeholder: label,
    autocapitalize: "off",
    spellcheck: "false",
  });
  const box = new Combobox(input, "palette-items", "Matches");
  const status = element("p", { class: "quiet", role: "status" });
  const hints = [
    ["#", "symbols"],
    ...(find("#src")
      ? [
          ["@", "in this file"],
          [":", "line"],
        ]
      : []),
    ["↵", "open"],
  ];
  const footer = hints.map(([key, meaning]) => element("span", {}, element("kbd", {}, key), ` ${meaning}`));
  const dialog = openDialog(
    "palette",
    label,
    input,
    box.list,
    status,
    element("footer", { class: "quiet" }, ...footer),
  );

  async function update() {
    const text = input.value.trim();
    try {
      const items = await box.latest((signal) => itemsFor(text, kind, signal));
      if (!items) return;
      box.show(items.map((item) => option(item, text)));
      box.select(0);
      status.textContent = items.length ? "" : whenEmpty(text);
    } catch (error) {
      box.close();
      status.textContent = messageOf(error);
    }
  }

  let updated = Promise.resolve();
  input.addEventListener("input", () => (updated = update()));
  input.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    // Enter means the best match for all that was typed, even if it is still on its way.
    await updated;
    if (!(box.choice instanceof HTMLAnchorElement)) return;
    if (event.ctrlKey || event.metaKey) window.open(box.choice.href);
    else box.choice.click();
  });
  box.list.addEventListener("click", (event) => targetOf(event, "a") && isPlainClick(event) && dialog.close());
  dialog.addEventListener("close", () => box.close());
  input.value = typed;
  updated = update();
}

/** @param {string} text */
function whenEmpty(text) {
  if (text.startsWith(":"))
    return `Type a line from 1 to ${find("#src")?.dataset.lines ?? 1}, or a range such as 10-20.`;
  return /^#?$/.test(text) ? "Type part of a name. Initials work too." : "Nothing has a name like that.";
}

/**
 * @param {string} text
 * @param {Kind} kind
 * @param {AbortSignal} signal
 * @returns {Promise<Item[]>}
 */
async function itemsFor(text, kind, signal) {
  if (/^:(?!:)/.test(text)) return lineItems(text.slice(1).trim());
  if (/^#L\d+(-L?\d+)?$/.test(text) && find("#src")) return lineItems(text.replace(/[#L]/g, ""));
  if (text.startsWith("@") && find("#outline")) return outlineItems(text.slice(1));
  if (!text) return kind === "symbol" ? outlineItems("") : recentFiles();
  if (text === "#") return [];
  const asked = text.startsWith("#") ? { q: text.slice(1), kind: "symbol" } : { q: text, kind };
  // A very large site looks only in the project that is open.
  return (await api("palette", { ...asked, project: site.project }, signal)).items;
}

/** @param {string} lines */
function lineItems(lines) {
  const isValid = /^[1-9]\d*(-\d+)?$/.test(lines) && parseInt(lines) <= Number(find("#src")?.dataset.lines);
  return isValid ? [{ kind: "line", label: `Line ${lines}`, detail: site.path, url: `#${lines}` }] : [];
}

/** @param {string} typed */
function outlineItems(typed) {
  const matches = links("#outline li a").flatMap((link) => {
    const positions = matchPositions(link.text, typed);
    return positions ? [{ link, spread: positions.length && (positions.at(-1) ?? 0) + link.text.length / 100 }] : [];
  });
  return matches
    .sort((one, other) => one.spread - other.spread)
    .slice(0, OUTLINE_ITEMS)
    .map(({ link }) => {
      const detail = [qualified(link.dataset.scope ?? ""), `line ${link.hash.slice(1)}`].filter(Boolean).join(" · ");
      return { kind: "symbol", label: link.text, detail, url: link.hash };
    });
}

/** @returns {Item[]} */
function recentFiles() {
  /** @type {Item[]} */
  const files = sessionValue("recent") ?? [];
  return files.filter((file) => `${file.detail}/${file.label}` !== site.path);
}

function rememberFile() {
  const { directory, name } = splitPath(site.path);
  const file = { kind: "file", label: name, detail: directory, url: location.pathname + location.search };
  setSessionValue("recent", [file, ...recentFiles()].slice(0, RECENT_FILES));
}

/**
 * @param {Item} item
 * @param {string} text
 */
function option(item, text) {
  const lastPart = text.replace(/^.*(\/|::)|^[#@]|[:(#]L?\d.*$/g, "");
  return element(
    "a",
    { href: item.url, "data-icon": item.kind === "file" ? "file" : "symbol" },
    element("span", { class: "label" }, ...emphasised(item.label, lastPart)),
    element("span", { class: "quiet" }, item.detail),
  );
}
