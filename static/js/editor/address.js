// Makes the address that opens a file in the reader's editor.

/** @typedef {{template: string, root: string}} Editor `root` is the folder of the project's checkout */

const likeVsCode = (/** @type {string} */ scheme) => `${scheme}://file{path}:{line}`;
/** JetBrains finds a project by its folder's name, and counts lines from 0. */
const jetBrains = (/** @type {string} */ tool) =>
  `jetbrains://${tool}/navigate/reference?project={folder}&path={relative}:{line0}`;

export const PRESETS = {
  "VS Code": likeVsCode("vscode"),
  "VS Code Insiders": likeVsCode("vscode-insiders"),
  VSCodium: likeVsCode("vscodium"),
  Cursor: likeVsCode("cursor"),
  Windsurf: likeVsCode("windsurf"),
  CLion: jetBrains("clion"),
  GoLand: jetBrains("goland"),
  "IntelliJ IDEA": jetBrains("idea"),
  PyCharm: jetBrains("pycharm"),
  WebStorm: jetBrains("web-storm"),
  "Sublime Text": "subl://open?url=file://{path}&line={line}",
  Zed: "zed://file{file}:{line}",
};

/** A browser runs or shows these itself. */
const REFUSED_SCHEMES = ["javascript", "vbscript", "data", "blob", "about", "file", "filesystem", "view-source"];

/**
 * Throws an error that tells the reader what to mend.
 * @param {Editor} editor
 * @param {string} relative the file's path within its project
 * @param {number} line
 */
export function editorAddress({ template, root }, relative, line) {
  const scheme = template.match(/^([a-z][a-z\d+.-]*):/i)?.[1].toLowerCase();
  if (!scheme) throw new Error("The template must start with an editor's scheme, such as vscode:.");
  if (REFUSED_SCHEMES.includes(scheme)) throw new Error(`A ${scheme}: address cannot open an editor.`);
  if (!/\{(path|file|relative)\}/.test(template)) throw new Error("The template needs {path}, {file} or {relative}.");

  const file = () => escaped(`${folderOf(root)}/${relative}`);
  const values = new Map([
    ["file", file],
    ["path", () => file().replace(/^([a-z])%3A/i, "/$1:")],
    ["relative", () => escaped(relative)],
    ["folder", () => escaped(folderOf(root).replace(/.*\//, ""))],
    ["line", () => String(line)],
    ["line0", () => String(line - 1)],
  ]);
  const address = template.replace(/\{(\w*)\}/g, (placeholder, name) => {
    const value = values.get(name);
    if (!value) throw new Error(`There is no placeholder ${placeholder}.`);
    return value();
  });
  if (!URL.canParse(address)) throw new Error(`${address} is not a valid address.`);
  return address;
}

/**
 * With forward slashes, and none at the end.
 * @param {string} typed
 */
function folderOf(typed) {
  // Windows puts quotes round a path that it copies.
  const root = typed.trim().replace(/^(["'])(.*)\1$/, "$2");
  const isWindows = /^([a-z]:([\\/]|$)|\\\\)/i.test(root);
  if (!isWindows && !root.startsWith("/"))
    throw new Error("Give the checkout's full path, which starts with / or a drive. A browser cannot expand ~.");
  return (isWindows ? root.replaceAll("\\", "/") : root).replace(/\/+$/, "");
}

/** @param {string} path */
function escaped(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}
