// A preview has no line numbers, and the server never sees a fragment. So a link to a line is sent on to the source.

import { find, links } from "./dom.js";

export function setUpPreviewLines() {
  if (!find(".workspace > :is(.markdown, .image)") || !/^#\d+(-\d+)?$/.test(location.hash)) return;
  const source = links("#pathbar a").find((tab) => new URL(tab.href).searchParams.has("source"));
  if (source) location.replace(source.href + location.hash);
}
