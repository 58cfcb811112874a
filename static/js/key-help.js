import { element, find, openDialog, tool } from "./dom.js";
import { bind } from "./keys.js";
import { preference, setPreference } from "./preferences.js";

/** @type {Record<string, [keys: string, meaning: string][]>} */
const KEYS = {
  Anywhere: [
    ["/", "Search"],
    ["t", "Go to a file"],
    ["s", "Go to a symbol"],
    ["Ctrl+K", "Go to a file or symbol"],
    ["y", "Copy a permanent link"],
    ["?", "Show these keys"],
    ["Esc", "Close, or leave a field"],
  ],
  "In a file": [
    ["l", "Go to a line"],
    ["o", "Filter the outline"],
    ["f", "Show or hide the file tree"],
    ["b B", "Blame; b only when no name is in hand"],
    ["h H", "History of the file, or of the selected lines"],
    ["e E", "Open in your editor, or choose the editor"],
    ["a", "Switch between header and source"],
    ["w", "Wrap long lines"],
    ["z Z", "Fold this function, or all of them"],
  ],
  "On the name under the pointer": [
    ["1", "Open its menu"],
    ["d", "Go to its definition"],
    ["r", "Open its references beside the source"],
    ["c", "List its callers"],
    ["2 – 7", "Keep it marked in one of six colours"],
    ["8", "Clear the marks"],
    ["n b", "Next or previous use, or marked name"],
  ],
  "In results, references and lists": [
    ["j k", "Next or previous"],
    ["J K", "Next or previous file"],
    ["Enter", "Open"],
    ["x", "Show more lines around a result"],
    ["[ ]", "Previous or next page"],
    ["q", "Close the references"],
  ],
  "In a diff": [["n b", "Next or previous change"]],
};

export function setUpKeyHelp() {
  bind("?", showKeys);
  find("#theme")?.before(tool("keys", "Keyboard shortcuts", showKeys));
}

function showKeys() {
  const enabled = element("input", { type: "checkbox" });
  enabled.checked = preference("keys") !== "off";
  enabled.addEventListener("change", () => setPreference("keys", enabled.checked ? "on" : "off"));
  const groups = Object.entries(KEYS).map(([title, rows]) =>
    element("section", {}, element("h3", {}, title), element("dl", {}, ...rows.flatMap(describe))),
  );
  const close = tool("close", "Close", () => dialog.close());
  const dialog = openDialog(
    "keys",
    "Keyboard shortcuts",
    element("header", {}, element("h2", {}, "Keyboard shortcuts"), close),
    element("div", { class: "groups" }, ...groups),
    element("footer", {}, element("label", { class: "here" }, enabled, "Use single-key shortcuts")),
  );
}

/** @param {[string, string]} row */
function describe([keys, meaning]) {
  const caps = keys.split(" ").map((key) => (key === "–" ? "– " : element("kbd", {}, key)));
  return [element("dt", {}, ...caps), element("dd", {}, meaning)];
}
