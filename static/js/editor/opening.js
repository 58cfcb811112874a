// "Open in editor" on a source page.

import { element, find, tool } from "../dom.js";
import { bind } from "../keys.js";
import { site } from "../site.js";
import { editorAddress } from "./address.js";
import { askForEditor, savedEditor } from "./settings.js";

/** @param {() => number} currentLine */
export function setUpEditor(currentLine) {
  const relative = site.path.slice(site.project.length + 2);
  const addressWith = (/** @type {import("./address.js").Editor} */ editor) =>
    editorAddress(editor, relative, currentLine());
  const configure = () => askForEditor(addressWith, open);

  function open() {
    const editor = savedEditor();
    if (!editor) return configure();
    try {
      follow(addressWith(editor));
    } catch {
      // The dialog says what is wrong.
      configure();
    }
  }

  bind("e", open);
  bind("E", configure);
  const buttons = [tool("edit", "Open in editor (e)", open), tool("down", "Choose the editor (E)", configure)];
  find(".tabs")?.append(element("span", { id: "editing" }, ...buttons));
}

/** @param {string} href */
function follow(href) {
  // An editor on the web gets a tab of its own. Any other scheme leaves the page where it is.
  const link = element("a", { href, rel: "noreferrer", target: /^https?:/i.test(href) ? "_blank" : undefined });
  document.body.append(link);
  link.click();
  link.remove();
}
