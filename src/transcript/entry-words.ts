import { oneLine } from "../../machines/one-line.ts";
import type { TranscriptEntry } from "../protocol/commands/transcript.ts";

const resultLines = 6;

const marked = (mark: string, text: string): string => text.trimEnd().replaceAll(/^/gm, mark);

/** Every line bears its speaker's mark, so no text can pass for another speaker's. */
export function entryWords({ role, text, calls = [], isError }: TranscriptEntry): string {
  if (role === "tool") {
    const lines = text.trimEnd().split("\n");
    const more = lines.splice(resultLines).length;
    const shown = [...lines.map((line) => line.slice(0, 200)), ...(more > 0 ? [`… ${more} more lines`] : [])];
    return marked(isError ? "  ✗ " : "  │ ", shown.join("\n"));
  }
  if (role !== "assistant") return marked({ user: "> ", net: "» ", note: "· " }[role], text);
  return [text && marked("  ", text), ...calls.map(({ tool, args }) => `● ${oneLine(`${tool} ${args}`, 200)}`)]
    .filter(Boolean)
    .join("\n");
}
