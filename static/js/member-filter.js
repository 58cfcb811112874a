// Filters a class's members as one types. The server decides what fits, so the address gives the same list again.

import { find } from "./dom.js";
import { messageOf, request } from "./site.js";
import { toast } from "./toast.js";

const input = find("#member-filter");
let latest = new AbortController();

if (input instanceof HTMLInputElement) {
  input.addEventListener("input", async () => {
    latest.abort();
    const { signal } = (latest = new AbortController());
    const url = new URL(location.href);
    url.searchParams.set("words", input.value);
    try {
      const page = new DOMParser().parseFromString(await (await request(url.href, { signal })).text(), "text/html");
      for (const part of ["#members", "form.pin"]) find(part)?.replaceChildren(...(find(part, page)?.children ?? []));
      history.replaceState(history.state, "", url);
    } catch (error) {
      if (!signal.aborted) toast(messageOf(error));
    }
  });
}
