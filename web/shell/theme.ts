const storageKey = "sb.theme";
const { dataset } = document.documentElement;

dataset.theme = localStorage.getItem(storageKey) ?? "system";

/** Switches between light and dark. Choosing what the system has means following the system again. */
export function toggleTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = system === "dark" ? "light" : "dark";
  dataset.theme = dataset.theme === other ? "system" : other;
  localStorage.setItem(storageKey, dataset.theme);
}
