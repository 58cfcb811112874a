// A field of one line would join the lines of a pasted stack trace, so such a paste opens the trace's page.

import { element, targetOf } from "./dom.js";
import { address, messageOf, request, site } from "./site.js";
import { toast } from "./toast.js";

export function setUpPasting() {
  if (!site.at) return;
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain").trim() ?? "";
    if (targetOf(event, "#query, #palette input") && text.includes("\n")) {
      openIfLocated(text).catch((error) => toast(messageOf(error)));
    }
  });
}

/**
 * Lines of code stay in the field, to be searched for.
 * @param {string} text
 */
async function openIfLocated(text) {
  const response = await request(address("/api/v2/locate"), { method: "POST", body: JSON.stringify({ text }) });
  const { kind, isSure } = await response.json();
  if (kind !== "trace" && !(kind === "place" && isSure)) return;
  const field = element("input", { type: "hidden", name: "text", value: text });
  const form = element("form", { method: "post", action: address("/locate") }, field);
  document.body.append(form);
  form.submit();
}
