// The search box: the `/` key, and completions while typing.

import { Combobox } from "./combobox.js";
import { element, find, targetOf } from "./dom.js";
import { emphasised } from "./fuzzy.js";
import { bind } from "./keys.js";
import { api, site } from "./site.js";

/** @type {Record<string, string>} */
const ICONS = { symbol: "symbol", path: "file" };

export function setUpSuggestions() {
  const input = find("#query");
  if (!(input instanceof HTMLInputElement)) return;
  bind("/", () => {
    input.focus();
    input.select();
  });
  input.after(element("kbd", { "aria-hidden": "true" }, "/"));
  if (site.at) complete(input);
}

/** @param {HTMLInputElement} input */
function complete(input) {
  const box = new Combobox(input, "suggestions", "Suggestions");
  input.form?.append(box.list);

  /**
   * @param {HTMLElement} option
   * @param {boolean} mayRun
   */
  function accept(option, mayRun) {
    input.value = option.dataset.query ?? "";
    // A filter or a directory is only the start of a term.
    if (mayRun && !/[:/]$/.test(input.value)) input.form?.requestSubmit();
    else void update();
  }

  async function update() {
    box.select(-1);
    if (!input.value.trim()) return box.close();
    const before = input.value.slice(0, input.selectionStart ?? undefined);
    const parameters = { query: input.value, caret: [...before].length };
    // Searching reports whatever is wrong; until then, the box only lacks its suggestions.
    /** @type {{suggestions: {kind: string, label: string, query: string}[]} | undefined} */
    const answer = await box.latest((signal) => api("suggest", parameters, signal)).catch(() => ({ suggestions: [] }));
    if (!answer) return;
    const word = before.replace(/^.*[\s:]/, "");
    box.show(
      answer.suggestions.map(({ kind, label, query }) =>
        element(
          "div",
          { "data-query": query, "data-icon": ICONS[kind] ?? "search" },
          element("span", { class: "label" }, ...emphasised(label, word)),
          element("span", { class: "quiet" }, kind),
        ),
      ),
    );
  }

  input.addEventListener("input", update);
  input.addEventListener("blur", () => box.close());
  input.form?.addEventListener("submit", () => box.close());
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape" && box.list.hasChildNodes()) box.close();
    else if (box.choice && ["Enter", "Tab"].includes(event.key)) accept(box.choice, event.key === "Enter");
    else return;
    event.preventDefault();
  });
  box.list.addEventListener("click", (event) => {
    const option = targetOf(event, "[role=option]");
    if (option) accept(option, true);
  });
}
