// Keeps a signed-in user's pages from outliving their session: in the browser's history, and in other tabs.

import { site } from "./site.js";

export function setUpSignOut() {
  const root = document.documentElement;
  const channelName = `refscope.sign-out${site.base}`;
  if (site.page === "signed-out") new BroadcastChannel(channelName).postMessage(null);
  if (!root.dataset.visitor) return;

  // The server then decides who is asking.
  const askAgain = () => {
    document.body.replaceChildren();
    location.reload();
  };
  new BroadcastChannel(channelName).addEventListener("message", askAgain);
  // Some browsers keep a page alive for Back although its headers forbid storing it.
  addEventListener("pageshow", (event) => event.persisted && askAgain());
}
