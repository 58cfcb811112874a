// Pins what the page shows and hands over the link.

import { element, find, openDialog, targetOf, tool } from "./dom.js";
import { bind } from "./keys.js";
import { messageOf, request, site } from "./site.js";
import { toast } from "./toast.js";

export function setUpPermalink() {
  if (!site.at) return;
  const pinAndShow = () => void pin().then(show, (error) => toast(messageOf(error)));
  bind("y", pinAndShow);
  document.addEventListener("submit", (event) => {
    if (!targetOf(event, "form.pin")) return;
    event.preventDefault();
    pinAndShow();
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

async function pin() {
  const page = new URL(location.href);
  page.searchParams.set("at", site.at);
  const response = await request(`${site.base}/api/v2/permalinks`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ url: page.pathname + page.search + page.hash }),
  });
  // The browser knows the origin better than a server behind a proxy does.
  return `${location.origin}${site.base}/p/${(await response.json()).id}`;
}

/** @param {string} link */
async function show(link) {
  const field = element("input", { readonly: "", value: link, "aria-label": "Link" });
  const status = element("p", { class: "quiet", role: "status" });
  const markdown = element("a", { class: "button", href: `${link}/share` }, "Copy as Markdown");
  const close = tool("close", "Close", () => dialog.close());
  const header = element("header", {}, element("h2", {}, "Permanent link"), close);
  const dialog = openDialog("pinned-link", "Permanent link", header, field, status, element("p", {}, markdown));
  field.focus();
  field.select();
  markdown.addEventListener("click", (event) => {
    event.preventDefault();
    copyMarkdown(link).then(
      () => (status.textContent = "Copied as Markdown."),
      () => location.assign(`${link}/share`),
    );
  });
  const promise = "It will show what this page shows, whatever is indexed later.";
  try {
    await navigator.clipboard.writeText(link);
    status.textContent = `Copied. ${promise}`;
  } catch {
    // Browsers keep the clipboard from a site that is served over plain HTTP.
    status.textContent = `Press Ctrl+C or ⌘C to copy. ${promise}`;
  }
}

/** @param {string} link */
async function copyMarkdown(link) {
  await navigator.clipboard.writeText(await (await request(`${link}/markdown`)).text());
}
