// The reader's editor and checkout for each project, and the dialog that sets them.

import { element, openDialog, tool } from "../dom.js";
import { setUserValue, userValue } from "../preferences.js";
import { messageOf, site } from "../site.js";
import { PRESETS } from "./address.js";

/** @typedef {import("./address.js").Editor} Editor */

const PLACEHOLDERS =
  "{path} is the file's full path, {relative} its path in the checkout, and {line} the line. {file}, {folder} and {line0} work too.";

/** @returns {Map<string, Editor>} by project, with the one that was set last at the end */
function editors() {
  return new Map(userValue("editors"));
}

export function savedEditor() {
  return editors().get(site.project);
}

/** @param {Editor} editor */
function save(editor) {
  const all = editors();
  all.delete(site.project);
  setUserValue("editors", [...all.set(site.project, editor)]);
}

/**
 * @param {(editor: Editor) => string} addressWith throws if the editor is unfit
 * @param {() => void} saved
 */
export function askForEditor(addressWith, saved) {
  const latest = savedEditor() ?? {
    template: [...editors().values()].at(-1)?.template ?? PRESETS["VS Code"],
    root: "",
  };
  const options = Object.entries({ ...PRESETS, Custom: "" }).map(([name, value]) => element("option", { value }, name));
  const preset = element("select", {}, ...options);
  const typed = { autocapitalize: "off", spellcheck: "false" };
  const template = element("input", { ...typed, value: latest.template });
  const root = element("input", {
    ...typed,
    value: latest.root,
    placeholder: `/home/you/${site.project}`,
    autofocus: "",
  });
  const status = element("p", { role: "status" });
  const form = element(
    "form",
    {},
    element("label", {}, "Editor", preset),
    element("label", {}, `Your checkout of ${site.project}`, root),
    element("label", {}, "URL template", template),
    element("p", { class: "quiet" }, PLACEHOLDERS),
    status,
    element("button", { class: "primary" }, "Save and open"),
  );
  const close = tool("close", "Close", () => dialog.close());
  const dialog = openDialog(
    "editor",
    "Open in editor",
    element("header", {}, element("h2", {}, "Open in editor"), close),
    form,
  );

  /** Shows the address, or what is wrong. */
  function check() {
    const editor = { template: template.value.trim(), root: root.value.trim() };
    preset.value = Object.values(PRESETS).includes(editor.template) ? editor.template : "";
    try {
      status.replaceChildren(element("code", {}, addressWith(editor)));
      return editor;
    } catch (error) {
      status.textContent = messageOf(error);
      return null;
    }
  }

  preset.addEventListener("change", () => {
    if (!preset.value) return template.focus();
    template.value = preset.value;
    check();
  });
  for (const field of [root, template]) field.addEventListener("input", check);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const editor = check();
    if (!editor) return;
    save(editor);
    dialog.close();
    saved();
  });
  check();
}
