// Puts the source page together. Of two parts that want a key, the later one is asked first.

import { find } from "../dom.js";
import { setUpEditor } from "../editor/opening.js";
import { Card } from "./card.js";
import { setUpCopying } from "./copying.js";
import { Find } from "./find.js";
import { Folds } from "./folds.js";
import { setUpJumps } from "./jumps.js";
import { setUpLineHistory } from "./line-history.js";
import { Listing } from "./listing.js";
import { setUpLongLines } from "./long-lines.js";
import { Marks } from "./marks.js";
import { Names } from "./names.js";
import { linkOperators } from "./operators.js";
import { readOutline, setUpOutline } from "./outline.js";
import { Place } from "./place.js";
import { References } from "./references.js";
import { setUpScope } from "./scope.js";
import { LineSelection } from "./selection.js";
import { setUpTree } from "./tree.js";

export function setUpWorkspace() {
  const workspace = find(".workspace");
  if (!workspace) return;
  setUpTree();
  const references = new References(workspace);
  const pre = find("#src > pre");
  if (!pre?.querySelector(".chunk")) return;

  const listing = new Listing(pre);
  const entries = readOutline();
  const folds = new Folds(listing, entries);
  const selection = new LineSelection(listing, folds, new Place(listing, folds));
  const names = new Names(listing);
  setUpJumps(listing, names, selection);
  setUpCopying(listing, selection);
  setUpLongLines(listing);
  setUpLineHistory(selection);
  setUpEditor(() => selection.lines?.from ?? listing.lineAt(listing.top));
  setUpOutline(entries);
  setUpScope(listing, entries, selection);
  if (listing.isLong && "highlights" in CSS) new Find(listing, folds);
  const marks = new Marks(listing, names, folds);
  new Card(listing, names, marks, references);
  if (names.areIndexed && listing.pre.parentElement?.dataset.language === "C++") linkOperators(listing);
}
