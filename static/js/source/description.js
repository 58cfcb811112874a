// Draws what the resolver knows about a name, and how sure it is.

import { counted, element } from "../dom.js";
import { lineAddress } from "../site.js";

/** @typedef {{path: string, line: number, role: string}} Location */
/** @typedef {{qualifiedName: string, kind: string, signature?: string, documentation?: string, locations: Location[]}} Candidate */
/** @typedef {{certainty?: string, candidates: Candidate[], remark?: string}} Answer */

const SHOWN_LOCATIONS = 3;

/** @type {Record<string, string>} */
const DOUBTS = { likely: "likely", name: "by name only" };

/**
 * @param {string} text
 * @param {Answer} answer
 */
export function describe(text, { certainty = "", candidates: [best, ...others], remark }) {
  const about = element("div", { class: "about", tabindex: 0 });
  if (!best) {
    const reason = remark ?? "No definition of this name is in the index.";
    about.append(element("p", {}, element("strong", {}, text)), element("p", { class: "quiet" }, reason));
    return about;
  }
  const unshown = best.locations.length - SHOWN_LOCATIONS;
  const rest = [
    unshown > 0 && counted(unshown, "more place"),
    others.length && counted(others.length, "other candidate"),
  ];
  const parts = [
    element(
      "p",
      {},
      element("strong", {}, best.qualifiedName),
      element("span", { class: "badge" }, best.kind),
      certainty in DOUBTS && element("span", { class: "badge doubt" }, DOUBTS[certainty]),
    ),
    best.signature && element("pre", {}, best.signature),
    best.documentation && element("p", { class: "documentation" }, reflowed(best.documentation)),
    ...best.locations.slice(0, SHOWN_LOCATIONS).map(place),
    rest.some(Boolean) && element("p", { class: "quiet" }, `and ${rest.filter(Boolean).join(", ")}`),
  ];
  about.append(...parts.flatMap((part) => part || []));
  return about;
}

/**
 * Joins the lines of each paragraph, which were broken for another width. Lists, commands and indented code keep theirs.
 * @param {string} comment
 */
function reflowed(comment) {
  return comment.trim().replace(/(?<=^\S.{40,})\n(?![\s\-*+@\\#`]|\d+[.)])/gm, " ");
}

/** @param {Location} location */
function place({ path, line, role }) {
  const verb = role === "definition" ? "Defined" : "Declared";
  const href = lineAddress(path, line);
  return element(
    "a",
    { class: "place", href },
    element("span", { class: "quiet" }, `${verb} in `),
    `${path.slice(1)}:${line}`,
  );
}
