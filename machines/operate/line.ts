/** The line that an operator is typing, around its cursor. The box owns it, and no key ever reaches an agent. */
export interface Line {
  before: string;
  after: string;
}

export const emptyLine: Line = { before: "", after: "" };

const lastOf = (text: string): string => [...text.slice(-2)].at(-1) ?? "";
export const firstOf = (text: string): string => [...text.slice(0, 2)][0] ?? "";
const withoutLast = (text: string): string => text.slice(0, text.length - lastOf(text).length);

const edits = {
  left: ({ before, after }) => ({ before: withoutLast(before), after: lastOf(before) + after }),
  right: ({ before, after }) => ({ before: before + firstOf(after), after: after.slice(firstOf(after).length) }),
  home: ({ before, after }) => ({ before: "", after: before + after }),
  end: ({ before, after }) => ({ before: before + after, after: "" }),
  backspace: ({ before, after }) => ({ before: withoutLast(before), after }),
  delete: ({ before, after }) => ({ before, after: after.slice(firstOf(after).length) }),
  deleteWord: ({ before, after }) => ({ before: before.slice(0, before.trimEnd().lastIndexOf(" ") + 1), after }),
  deleteToStart: ({ after }) => ({ before: "", after }),
  deleteToEnd: ({ before }) => ({ before, after: "" }),
  clear: () => emptyLine,
} satisfies Record<string, (line: Line) => Line>;

export type Key =
  | { does: "insert"; text: string }
  | { does: keyof typeof edits | "submit" | "interrupt" | "older" | "newer" | "nothing" };

/** Every key that does anything. */
const bindings = new Map<string, Exclude<Key["does"], "insert">>([
  ["\r", "submit"],
  ["\x1b", "interrupt"],
  ["\x1b[A", "older"],
  ["\x1b[B", "newer"],
  ["\x1b[C", "right"],
  ["\x1b[D", "left"],
  ["\x1b[H", "home"],
  ["\x01", "home"],
  ["\x1b[F", "end"],
  ["\x05", "end"],
  ["\x7f", "backspace"],
  ["\b", "backspace"],
  ["\x1b[3~", "delete"],
  ["\x17", "deleteWord"],
  ["\x15", "deleteToStart"],
  ["\x0b", "deleteToEnd"],
  ["\x03", "clear"],
]);

/** A paste, a run of text, a control sequence, a key with Alt, or one control character. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what a terminal's keys are made of
const pieces = /\x1b\[200~(.*?)(?:\x1b\[201~|$)|([\n\P{Cc}]+)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b[^\x1b]|./gsu;

export function* keysOf(bytes: string): Generator<Key> {
  for (const [piece, pasted, typed] of bytes.matchAll(pieces)) {
    const text = pasted?.replaceAll(/\r\n?/g, "\n").replaceAll(/(?![\n\t])\p{Cc}/gu, "") ?? typed;
    yield text === undefined ? { does: bindings.get(piece) ?? "nothing" } : { does: "insert", text };
  }
}

/** Any key that is no edit leaves the line as it is. */
export function edited(line: Line, key: Key): Line {
  if (key.does === "insert") return { ...line, before: line.before + key.text };
  return key.does in edits ? edits[key.does as keyof typeof edits](line) : line;
}
