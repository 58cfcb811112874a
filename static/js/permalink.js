// Pins what the page shows and hands over the link.

import { element, openDialog, targetOf, tool } from "./dom.js";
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
}

async function pin() {
  const page = new URL(location.href);
  page.searchParams.set("at", site.at);
  const response = await request(`${site.base}/api/v2/permalinks`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ url: page.pathname + page.search + page.hash }),
  });
  const link = new URL((await response.json()).url, page);
  link.hash ||= page.hash;
  return link.href;
}

/** @param {string} link */
async function show(link) {
  const field = element("input", { readonly: "", value: link, "aria-label": "Link" });
  const status = element("p", { class: "quiet", role: "status" });
  const close = tool("close", "Close", () => dialog.close());
  const header = element("header", {}, element("h2", {}, "Permanent link"), close);
  const dialog = openDialog("pinned-link", "Permanent link", header, field, status);
  field.focus();
  field.select();
  const promise = "It will show what this page shows, whatever is indexed later.";
  try {
    await navigator.clipboard.writeText(link);
    status.textContent = `Copied. ${promise}`;
  } catch {
    // Browsers keep the clipboard from a site that is served over plain HTTP.
    status.textContent = `Press Ctrl+C or ⌘C to copy. ${promise}`;
  }
}
