// What the reader has chosen. A preference lasts across visits; a session value lasts as long as the tab and its
// user do. Only a session value may hold anything of the code.

/** @typedef {"theme" | "tree" | "outline" | "wrap" | "keys" | "fields"} Preference */

const root = document.documentElement;

/** @param {Preference} name */
export function preference(name) {
  return root.dataset[name] ?? "";
}

/**
 * Style sheets read a preference from the root element, where theme.js puts it on each load.
 * @param {Preference} name
 * @param {string} value
 */
export function setPreference(name, value) {
  root.dataset[name] = value;
  withStorage(() => localStorage.setItem(`refscope.${name}`, value));
}

/**
 * @param {string} name
 * @returns {any}
 */
export function sessionValue(name) {
  return withStorage(() => JSON.parse(sessionStorage.getItem(`refscope.${name}`) ?? "null"));
}

/**
 * @param {string} name
 * @param {unknown} value `null` forgets it
 */
export function setSessionValue(name, value) {
  const key = `refscope.${name}`;
  withStorage(() =>
    value === null ? sessionStorage.removeItem(key) : sessionStorage.setItem(key, JSON.stringify(value)),
  );
}

/**
 * Where the browser forbids storage, a choice holds for this page only.
 * @template T
 * @param {() => T} action
 */
function withStorage(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
