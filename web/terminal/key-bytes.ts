const named: Readonly<Record<string, string>> = {
  Enter: "\r",
  Backspace: "\x7f",
  Tab: "\t",
  Escape: "\x1b",
  Delete: "\x1b[3~",
  PageUp: "\x1b[5~",
  PageDown: "\x1b[6~",
};

const cursorKeys: Readonly<Record<string, string>> = {
  ArrowUp: "A",
  ArrowDown: "B",
  ArrowRight: "C",
  ArrowLeft: "D",
  End: "F",
  Home: "H",
};

type Key = Pick<KeyboardEvent, "key"> & Partial<Pick<KeyboardEvent, "ctrlKey" | "altKey" | "shiftKey" | "metaKey">>;

/** What a terminal sends for a key. Null for text, which comes as input, and for the browser's own shortcuts. */
export function bytesOf({ key, ctrlKey = false, altKey = false, shiftKey = false, metaKey }: Key): string | null {
  if (metaKey) return null;
  const modifiers = 1 + +shiftKey + 2 * +altKey + 4 * +ctrlKey;
  if (cursorKeys[key]) return `\x1b[${modifiers > 1 ? `1;${modifiers}` : ""}${cursorKeys[key]}`;
  if (shiftKey && key === "Tab") return "\x1b[Z";
  if (shiftKey && key === "Enter") return "\n";
  // In place of Ctrl+W, which no page gets.
  if (ctrlKey && key === "Backspace") return "\x17";
  const prefix = altKey ? "\x1b" : "";
  if (named[key]) return prefix + named[key];
  // Ctrl with Alt is how Windows reports AltGr, and Ctrl+V pastes.
  if (!/^[a-z]$/.test(key) || ctrlKey === altKey || (ctrlKey && key === "v")) return null;
  return altKey ? prefix + key : String.fromCharCode(key.charCodeAt(0) - 96);
}
