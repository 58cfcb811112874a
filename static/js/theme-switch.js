import { find } from "./dom.js";
import { preference, setPreference } from "./preferences.js";

const THEMES = ["system", "light", "dark"];

export function setUpThemeSwitch() {
  const button = find("#theme");
  if (!button) return;
  const current = () => preference("theme") || "system";
  const next = () => THEMES[(THEMES.indexOf(current()) + 1) % THEMES.length];
  const describe = () => (button.title = button.ariaLabel = `Theme: ${current()}. Switch to ${next()}`);
  button.addEventListener("click", () => {
    setPreference("theme", next());
    describe();
  });
  describe();
  button.hidden = false;
}
