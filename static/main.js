import { setUpThemeSwitch } from "./js/theme-switch.js";

setUpThemeSwitch();
