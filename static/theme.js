// Runs before the first paint, so that a page never flashes in another theme or shifts when a pane opens.
// js/preferences.js writes what is read here.
{
  const root = document.documentElement;
  root.classList.add("scripted");
  try {
    for (const name of ["theme", "tree", "outline", "wrap", "keys"]) {
      const value = localStorage.getItem(`refscope.${name}`);
      if (value) root.dataset[name] = value;
    }
    if (sessionStorage.getItem("refscope.references")) root.dataset.references = "open";
  } catch {
    // A browser that forbids storage gets the defaults.
  }
}
