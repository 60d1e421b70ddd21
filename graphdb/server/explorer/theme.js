// Light or dark: the system's choice, until the user makes one.

import { byId } from "./dom.js";
import { recall, remember } from "./storage.js";

export function setUpTheme(onChange) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("theme");
  const isDark = () => (chosen ? chosen === "dark" : system.matches);

  function apply() {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    byId("theme").textContent = isDark() ? "Light" : "Dark";
    byId("theme").ariaLabel = `${byId("theme").textContent} theme`;
    onChange();
  }

  byId("theme").addEventListener("click", () => {
    remember("theme", (chosen = isDark() ? "light" : "dark"));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}
