// Filters projects as one types, on the home page and in the search form. No page holds them all, so both ask the home
// page for those that fit.

import { element, find } from "./dom.js";
import { address, messageOf, request } from "./site.js";
import { toast } from "./toast.js";

export function setUpProjectFilters() {
  const filter = find("#project-filter input[type=search]");
  if (filter instanceof HTMLInputElement) follow(filter, showCards);
  const picker = find("#sbox .picker");
  if (!picker) return;
  const label = "Find other projects";
  const input = element("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off" });
  picker.replaceWith(input);
  follow(input, showOptions);
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
}

/**
 * @param {HTMLInputElement} input
 * @param {(home: Document) => void} show
 */
function follow(input, show) {
  let latest = new AbortController();
  input.addEventListener("input", async () => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    try {
      const html = await (await request(address("/", { find: input.value }), { signal })).text();
      show(new DOMParser().parseFromString(html, "text/html"));
    } catch (error) {
      if (!signal.aborted) toast(messageOf(error));
    }
  });
}

/** @param {Document} home */
function showCards(home) {
  find("#project-list")?.replaceChildren(...(find("#project-list", home)?.children ?? []));
}

/** @param {Document} home */
function showOptions(home) {
  const select = find("#project");
  if (!(select instanceof HTMLSelectElement)) return;
  const chosen = [...select.selectedOptions].map((option) => option.value);
  const found = [...home.querySelectorAll("#project option")].map((option) => option.textContent ?? "");
  const names = [...new Set([...chosen, ...found])];
  select.replaceChildren(...names.map((name) => new Option(name, name, false, chosen.includes(name))));
}
