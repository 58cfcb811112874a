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

/** @type {Map<string, unknown>} stands in where the browser forbids storage */
const unstored = new Map();

/**
 * A value that lasts across visits but names projects, so each user of a browser has their own.
 * @param {string} name
 * @returns {any}
 */
export function userValue(name) {
  return withStorage(() => JSON.parse(localStorage.getItem(userKey(name)) ?? "null")) ?? unstored.get(userKey(name));
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function setUserValue(name, value) {
  unstored.set(userKey(name), value);
  withStorage(() => localStorage.setItem(userKey(name), JSON.stringify(value)));
}

/**
 * The visitor's fingerprint would not do, since it changes with their groups.
 * @param {string} name
 */
function userKey(name) {
  const user = root.dataset.visitor ? document.querySelector("#top .account")?.textContent : "";
  return `refscope.${name}.${user}`;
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
