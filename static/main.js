// Pages are complete without scripts. Each part below adds to the markup that it finds, and does nothing elsewhere.

import { setUpCallTrees } from "./js/call-trees.js";
import { setUpFields } from "./js/fields.js";
import { setUpKeyHelp } from "./js/key-help.js";
import { setUpKeys } from "./js/keys.js";
import { setUpPalette } from "./js/palette.js";
import { setUpPasting } from "./js/pasting.js";
import { setUpPathBar } from "./js/path-bar.js";
import { setUpPermalink } from "./js/permalink.js";
import { setUpPreviewLines } from "./js/preview-lines.js";
import { setUpProgress } from "./js/progress.js";
import { setUpContext } from "./js/result-context.js";
import { setUpResultCount } from "./js/result-count.js";
import { setUpRevisions } from "./js/revisions.js";
import { setUpWorkspace } from "./js/source/workspace.js";
import { setUpSignOut } from "./js/sign-out.js";
import { setUpSuggestions } from "./js/suggestions.js";
import { setUpThemeSwitch } from "./js/theme-switch.js";
import { setUpWalking } from "./js/walking.js";

setUpSignOut();
setUpPreviewLines();
setUpKeys();
setUpThemeSwitch();
setUpKeyHelp();
setUpSuggestions();
setUpPalette();
setUpPasting();
setUpFields();
setUpPathBar();
setUpRevisions();
setUpPermalink();
setUpProgress();
setUpWalking();
setUpContext();
setUpResultCount();
setUpCallTrees();
setUpWorkspace();
