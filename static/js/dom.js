// Small helpers for building and finding elements.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Builds an element. Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | undefined>} [attributes]
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const built = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) built.setAttribute(name, String(value));
  }
  built.append(...children.flatMap((child) => child || []));
  return built;
}

/**
 * A button that shows only an icon.
 * @param {string} icon
 * @param {string} label
 * @param {() => void} action
 */
export function tool(icon, label, action) {
  const button = element("button", {
    type: "button",
    class: "tool",
    "data-icon": icon,
    "aria-label": label,
    title: label,
  });
  button.addEventListener("click", action);
  return button;
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement | null}
 */
export function find(selector, within = document) {
  return within.querySelector(selector);
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
export function links(selector, within = document) {
  return /** @type {HTMLAnchorElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * The event's target or its nearest ancestor that matches.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function targetOf(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Any other click asks the browser for a new tab or window, and is left to it.
 * @param {MouseEvent} event
 */
export function isPlainClick(event) {
  return event.button === 0 && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
}

/**
 * Brings an item to the middle of its pane if it is out of sight. Unlike `scrollIntoView`, it leaves the window alone.
 * @param {Element} pane
 * @param {Element} item
 */
export function revealInPane(pane, item) {
  const [outer, inner] = [pane.getBoundingClientRect(), item.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
}

/**
 * Wraps `action` so that it runs at most once a frame.
 * @param {() => void} action
 */
export function oncePerFrame(action) {
  let isWaiting = false;
  return () => {
    if (isWaiting) return;
    isWaiting = true;
    requestAnimationFrame(() => {
      isWaiting = false;
      action();
    });
  };
}

/**
 * A modal dialog that closes on a click outside it, and leaves the page when closed.
 * @param {string} id
 * @param {string} label
 * @param {Child[]} children
 */
export function openDialog(id, label, ...children) {
  const dialog = element("dialog", { id, "aria-label": label }, ...children);
  dialog.addEventListener("close", () => dialog.remove());
  // The second half of a double click on the button that opened it is no click outside.
  dialog.addEventListener("mousedown", (event) => event.target === dialog && event.detail < 2 && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
