// The steps of the tab's history, and what a page keeps for each so that Back finds it as it was left. The browser's
// own cache cannot be relied on: it holds one state for a page, none for a signed-in user, and none after a reload.

import { find } from "./dom.js";
import { sessionValue, setSessionValue } from "./preferences.js";

/** Browsers keep fifty. */
const KEPT_STEPS = 50;

/** @type {(() => void)[]} */
const leaving = [];
/** @type {((isReturn: boolean) => void)[]} */
const arriving = [];

/** Whether the page was loaded by Back, Forward or a reload. */
export const isLoadedAgain = history.state !== null;
let step = identify();

// This fires for a new fragment too.
addEventListener("popstate", () => {
  if (history.state === step) return;
  leave();
  arrive();
});
addEventListener("pagehide", leave);
addEventListener("pageshow", (event) => event.persisted && arrive());

/** An entry of the history holds only an id, since it can no longer be written once the reader has left it. */
function identify() {
  if (history.state === null) history.replaceState(Math.random().toString(36).slice(2), "");
  return String(history.state);
}

function leave() {
  // A page that was emptied for a sign-out has nothing to keep.
  if (find("main")) for (const action of leaving) action();
}

function arrive() {
  const isReturn = history.state !== null;
  step = identify();
  if (find("main")) for (const action of arriving) action(isReturn);
}

/** @param {() => void} action runs while `setStepValue` still writes to the step that is being left */
export function onLeaving(action) {
  leaving.push(action);
}

/** @param {(isReturn: boolean) => void} action runs at each step that does not load the page */
export function onArriving(action) {
  arriving.push(action);
}

/**
 * Goes to a fragment of this page as a new step.
 * @param {string} hash
 */
export function takeStep(hash) {
  leave();
  history.pushState(null, "", hash);
  arrive();
}

/** @returns {Map<string, Record<string, unknown>>} oldest first */
function storedSteps() {
  return new Map(sessionValue("steps"));
}

/**
 * @param {string} name
 * @returns {any}
 */
export function stepValue(name) {
  return storedSteps().get(step)?.[name];
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function setStepValue(name, value) {
  const steps = storedSteps();
  const values = { ...steps.get(step), [name]: value };
  steps.delete(step);
  setSessionValue("steps", [...steps.set(step, values)].slice(-KEPT_STEPS));
}
