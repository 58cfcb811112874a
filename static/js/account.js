// Adds a button that copies a new token, and one for an agent's settings.

import { element } from "./dom.js";
import { toast } from "./toast.js";

for (const text of document.querySelectorAll("#tokens pre")) {
  const button = element("button", { type: "button" }, text.id === "secret" ? "Copy the token" : "Copy the settings");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(text.textContent ?? "");
      toast("Copied.");
    } catch {
      // Browsers have no clipboard for a site without TLS.
      toast("It is selected. Press Ctrl+C to copy it.");
    }
  });
  text.after(button);
}
