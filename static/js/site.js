// What the server says about this page, and the one way to build an address or ask the API.

const { page = "", base = "", at = "", path = "", project = "", partLines } = document.body.dataset;

const commit = new URLSearchParams(location.search).get("r") ?? "";

/** `at` names the set of snapshots that the page was drawn from, and `commit` an old revision if it shows one. */
export const site = { page, base, at, path, project, commit };

/** What the language of this page's file writes between a scope and a name. */
export const separator = document.getElementById("src")?.dataset.separator ?? "::";

/**
 * A name as this page's language writes it.
 * @param {string[]} parts each may itself be joined by `::`
 */
export function qualified(...parts) {
  return parts.filter(Boolean).join("::").replaceAll("::", separator);
}

/** @typedef {Record<string, string | number | undefined>} Parameters */

/**
 * An address under the base path. Like the server's own links, it stays on a pinned index or a branch.
 * @param {string} route
 * @param {Parameters} [parameters]
 */
export function address(route, parameters = {}) {
  // The search box carries them, even where the address is a permalink's short one.
  const current = new FormData(document.forms.namedItem("box") ?? undefined);
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ at: current.get("at"), rev: current.get("rev"), ...parameters })) {
    if (value) query.set(name, String(value));
  }
  return base + route + (query.size ? `?${query}` : "");
}

/**
 * @param {string} file
 * @param {Parameters} [parameters]
 */
export function fileAddress(file, parameters, route = "/xref") {
  return address(route + file.split("/").map(encodeURIComponent).join("/"), parameters);
}

/**
 * @param {string} file
 * @param {number} line
 */
export function lineAddress(file, line) {
  // A very long file is shown in parts.
  const part = Math.ceil(line / Number(partLines));
  return `${fileAddress(file, { part: part > 1 ? part : undefined })}#${line}`;
}

/**
 * Fetches from the server. A failure is an error whose message can be shown to the reader.
 * @param {string} url
 * @param {RequestInit} [options]
 */
export async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => null);
  throw new Error(refusal?.message ?? `The server answered with status ${response.status}.`);
}

/**
 * A question about a position passes `at: site.at`, so that lines agree with the page even after a reindex.
 * @param {string} endpoint
 * @param {Parameters} parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function api(endpoint, parameters, signal) {
  return (await request(address(`/api/v2/${endpoint}`, parameters), { signal })).json();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Splits "/project/dir/file" into "/project/dir" and "file".
 * @param {string} file
 */
export function splitPath(file) {
  const slash = file.lastIndexOf("/");
  return { directory: file.slice(0, slash), name: file.slice(slash + 1) };
}
