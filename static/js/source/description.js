// Draws what the resolver knows about a name, and how sure it is.

import { counted, element } from "../dom.js";
import { lineAddress, site } from "../site.js";

/** @typedef {{path: string, line: number, role: string}} Location */
/** @typedef {{displayName: string, views: string[], kind: string, signature?: string, documentation?: string, project?: string, commit?: string | null, locations: Location[], isConstruction?: boolean}} Candidate */
/** @typedef {{text: string, isComplete: boolean, names: string[]}} Expansion */
/** @typedef {{certainty?: string, candidates: Candidate[], destination?: Location, expansion?: Expansion, remark?: string}} Answer */

const SHOWN_LOCATIONS = 3;

/** @type {Record<string, string>} */
const DOUBTS = { likely: "likely", name: "by name only" };

/**
 * @param {string} text
 * @param {Answer} answer
 */
export function describe(text, { certainty = "", candidates: [best, ...rest], expansion, remark }) {
  const [constructors, others] = [true, false].map((is) => rest.filter((own) => Boolean(own.isConstruction) === is));
  const about = element("div", { class: "about", tabindex: 0 });
  if (!best) {
    const reason = remark ?? "No definition of this name is in the index.";
    about.append(element("p", {}, element("strong", {}, text)), element("p", { class: "quiet" }, reason));
    return about;
  }
  const unshown = best.locations.length - SHOWN_LOCATIONS;
  const more = [
    unshown > 0 && counted(unshown, "more place"),
    others.length && counted(others.length, "other candidate"),
  ];
  const parts = [
    element(
      "p",
      {},
      element("strong", {}, best.displayName),
      element("span", { class: "badge" }, best.kind),
      certainty in DOUBTS && element("span", { class: "badge doubt" }, DOUBTS[certainty]),
    ),
    best.project &&
      best.project !== site.project &&
      element(
        "p",
        { class: "quiet" },
        `In the project ${best.project}${best.commit ? `, at ${best.commit.slice(0, 8)}` : ""}`,
      ),
    best.signature && element("pre", {}, best.signature),
    best.documentation && element("p", { class: "documentation" }, reflowed(best.documentation)),
    ...best.locations.slice(0, SHOWN_LOCATIONS).map(place),
    more.some(Boolean) && element("p", { class: "quiet" }, `and ${more.filter(Boolean).join(", ")}`),
    ...construction(constructors),
    ...(expansion ? expanded(expansion) : []),
  ];
  about.append(...parts.flatMap((part) => part || []));
  return about;
}

/** @param {Candidate[]} constructors the one that is called at the name, and its rivals */
function construction([chosen, ...rivals]) {
  if (!chosen) return [];
  const heading = element("p", { class: "quiet" }, rivals.length ? "Likely constructed by" : "Constructed by");
  return [heading, element("pre", {}, chosen.signature ?? ""), place(chosen.locations[0])];
}

/** @param {Expansion} expansion */
function expanded({ text, isComplete, names }) {
  const heading = isComplete ? "Expands to" : "Expands beyond the limit, starting with";
  return [
    element("p", { class: "quiet" }, text ? heading : "Expands to nothing"),
    text && element("pre", {}, text),
    names.length > 0 && element("p", { class: "quiet" }, `Declares ${names.join(", ")}`),
  ];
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
