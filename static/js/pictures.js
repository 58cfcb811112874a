// A picture that is wider than the page opens at the symbol that it is about.

import { find } from "./dom.js";

export function setUpPictures() {
  const [frame, subject] = [find(".picture > div"), document.querySelector(".picture .subject")];
  if (!frame || !subject) return;
  const [outer, inner] = [frame, subject].map((part) => part.getBoundingClientRect());
  if (inner.right > outer.right) frame.scrollLeft = inner.left - outer.left - (outer.width - inner.width) / 2;
}
