// Pins what the page shows and hands over the link.

import { element, find, openDialog, targetOf, tool } from "./dom.js";
import { bind } from "./keys.js";
import { messageOf, request, site } from "./site.js";
import { toast } from "./toast.js";

export function setUpPermalink() {
  if (!site.at) return;
  let isPinning = false;
  const pinAndShow = async () => {
    if (isPinning || find("#pinned-link")) return;
    isPinning = true;
    await pin(pageAddress()).then(show, (error) => toast(messageOf(error)));
    isPinning = false;
  };
  bind("y", () => void pinAndShow());
  document.addEventListener("submit", (event) => {
    if (!targetOf(event, "form.pin")) return;
    event.preventDefault();
    void pinAndShow();
  });
  const today = find(".banner.pinned a");
  if (today instanceof HTMLAnchorElement && site.page === "source") {
    // The server never sees the fragment, so the selected lines go along as a parameter.
    const aim = () => {
      const url = new URL(today.href);
      url.searchParams.set("lines", location.hash.slice(1));
      today.href = url.href;
    };
    for (const type of ["pointerdown", "focus"]) today.addEventListener(type, aim);
  }
}

/** A long paste is not in the browser's address, but the button's form always has the page's. */
function pageAddress() {
  const field = find("form.pin [name=url]");
  const page = new URL(field instanceof HTMLInputElement ? field.value : location.href, location.href);
  page.searchParams.set("at", site.at);
  return page.pathname + page.search + location.hash;
}

/**
 * @param {string} url
 * @param {string} [title]
 */
async function pin(url, title) {
  const response = await request(`${site.base}/api/v2/permalinks`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ url, title }),
  });
  // The browser knows the origin better than a server behind a proxy does.
  return `${location.origin}${site.base}/p/${(await response.json()).id}`;
}

/** @param {string} link */
function show(link) {
  const field = element("input", { readonly: "", "aria-label": "Link" });
  const status = element("p", { class: "quiet", role: "status" });
  const title = element("input", {
    placeholder: "Give it a title",
    "aria-label": "Title",
    maxlength: 200,
    required: "",
  });
  const titling = element("form", { class: "titling" }, title, element("button", {}, "Set title"));
  const markdown = element("a", { class: "button" }, "Copy as Markdown");
  const footer = element("p", {}, markdown, " ", element("a", { href: `${site.base}/pins` }, "Your permalinks"));
  const close = tool("close", "Close", () => dialog.close());
  const header = element("header", {}, element("h2", {}, "Permanent link"), close);
  const dialog = openDialog("pinned-link", "Permanent link", header, field, status, titling, footer);

  /** @param {string} shown */
  async function handOver(shown) {
    field.value = shown;
    markdown.href = `${shown}/share`;
    field.focus();
    field.select();
    const promise = "It will show what this page shows, whatever is indexed later.";
    try {
      await navigator.clipboard.writeText(shown);
      status.textContent = `Copied. ${promise}`;
    } catch {
      // Browsers keep the clipboard from a site that is served over plain HTTP.
      status.textContent = `Press Ctrl+C or ⌘C to copy. ${promise}`;
    }
  }

  titling.addEventListener("submit", (event) => {
    event.preventDefault();
    pin(link, title.value).then(handOver, (error) => (status.textContent = messageOf(error)));
  });
  markdown.addEventListener("click", (event) => {
    event.preventDefault();
    copyMarkdown(field.value).then(
      () => (status.textContent = "Copied as Markdown."),
      () => location.assign(markdown.href),
    );
  });
  void handOver(link);
}

/** @param {string} link */
async function copyMarkdown(link) {
  await navigator.clipboard.writeText(await (await request(`${link}/markdown`)).text());
}
