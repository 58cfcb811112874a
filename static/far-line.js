// A long file takes seconds to arrive. Until it has, this shows the lines around the one that the address names, in the
// very place where they will stand. It is no module, since modules wait for the end of the page.

void (async () => {
  const LINES_ABOVE = 60;
  const { url, first, last } = /** @type {HTMLElement} */ (document.currentScript).dataset;
  const line = Number(location.hash.match(/^#L?(\d+)/)?.[1]);
  // With a state, the reader has come back, and the browser restores the place.
  if (!(line > Number(first) + LINES_ABOVE && line <= Number(last)) || history.state) return;

  const response = await fetch(`${url}&from=${line - LINES_ABOVE}`).catch(() => null);
  if (!response?.ok) return;
  const excerpt = Object.assign(document.createElement("div"), { id: "excerpt", innerHTML: await response.text() });
  let source;
  while (!(source = document.getElementById("src"))) await new Promise(requestAnimationFrame);
  if (document.readyState !== "loading") return;

  const number = excerpt.querySelector(`a[name="${line}"]`);
  number?.classList.add("awaited");
  excerpt.style.paddingTop = `calc(8px + ${line - LINES_ABOVE - Number(first)} * var(--line))`;
  source.prepend(excerpt);
  number?.scrollIntoView({ block: "start", inline: "nearest" });
  // A chunk that was drawn while half parsed keeps that height, so the real line may stand a little higher.
  addEventListener("DOMContentLoaded", () => {
    const top = () => document.querySelector(`#src a[name="${line}"]`)?.getBoundingClientRect().top ?? 0;
    const shownAt = top();
    excerpt.remove();
    scrollBy(0, top() - shownAt);
  });
})();
