// Runs before the first paint, so that a page never flashes in another theme or shifts when a pane opens.
// js/preferences.js writes what is read here.
{
  const root = document.documentElement;
  root.classList.add("scripted");
  // A far line waits for a script. Drawing the outline of so long a file first would only delay it.
  if (parseInt(location.hash.slice(1)) > 4096) {
    root.dataset.awaiting = "line";
    addEventListener("DOMContentLoaded", () =>
      requestAnimationFrame(() => setTimeout(() => delete root.dataset.awaiting)),
    );
  }
  // The reader may go on stepping through references while the next file loads. js/source/references.js catches up.
  const keepKey = (/** @type {KeyboardEvent} */ { key, target, ctrlKey, metaKey, altKey }) => {
    if (!/^[jk]$/i.test(key) || ctrlKey || metaKey || altKey || target instanceof HTMLInputElement) return;
    if (root.dataset.keys !== "off") root.dataset.earlyKeys = (root.dataset.earlyKeys ?? "") + key;
  };
  addEventListener("keydown", keepKey);
  addEventListener("DOMContentLoaded", () => removeEventListener("keydown", keepKey));
  try {
    for (const name of ["theme", "tree", "outline", "wrap", "keys", "fields"]) {
      const value = localStorage.getItem(`refscope.${name}`);
      if (value) root.dataset[name] = value;
    }
    // What a tab stores quotes code, so it goes before any script can show it to the next user.
    if (sessionStorage.getItem("refscope.visitor") !== root.dataset.visitor) {
      for (const key of Object.keys(sessionStorage)) if (key.startsWith("refscope.")) sessionStorage.removeItem(key);
      sessionStorage.setItem("refscope.visitor", root.dataset.visitor ?? "");
    }
    if (sessionStorage.getItem("refscope.references")) root.dataset.references = "open";
  } catch {
    // A browser that forbids storage gets the defaults.
  }
}
