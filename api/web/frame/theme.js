// Light or dark: as the system has it, until the user says otherwise.

import { byId } from "../ui/dom.js";

const THEME_KEY = "ibatlas.theme";

/** @param {() => void} onChange */
export function setUpTheme(onChange) {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
  const root = document.documentElement;
  const apply = () => {
    root.dataset.theme = localStorage.getItem(THEME_KEY) ?? systemTheme();
    onChange();
  };
  systemIsDark.addEventListener("change", apply);
  byId("theme", HTMLElement).addEventListener("click", () => {
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    if (other === systemTheme()) localStorage.removeItem(THEME_KEY);
    else localStorage.setItem(THEME_KEY, other);
    apply();
  });
  apply();
}
