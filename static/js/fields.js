// Remembers whether the reader wants the form of separate fields unfolded.

import { find } from "./dom.js";
import { preference, setPreference } from "./preferences.js";

export function setUpFields() {
  const fields = find("#advanced");
  if (!(fields instanceof HTMLDetailsElement)) return;
  if (preference("fields") === "open") fields.open = true;
  // Unlike `toggle`, a click is always the reader's own choice.
  find("summary", fields)?.addEventListener("click", () => setPreference("fields", fields.open ? "closed" : "open"));
}
