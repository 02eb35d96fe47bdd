import type { TranscriptEntry, TranscriptPage } from "../protocol/commands/transcript.ts";
import { linesBackwards } from "./lines-backwards.ts";
import { parseLine } from "./parse-line.ts";

const pageCharacters = 1024 * 1024;

/** The last `limit` entries before an offset, oldest first. A missing file is an empty conversation. */
export async function readTranscriptPage(path: string | null, limit: number, before?: number): Promise<TranscriptPage> {
  const entries: TranscriptEntry[] = [];
  let size = 0;
  for await (const line of path ? linesBackwards(path, before) : []) {
    const parsed = parseLine(line);
    entries.unshift(...parsed);
    size += JSON.stringify(parsed).length;
    if (entries.length >= limit || size > pageCharacters) return { entries, before: line.offset || null };
  }
  return { entries, before: null };
}

/** The text or error of the last assistant message that has any. */
export async function lastWords(path: string): Promise<string> {
  for await (const line of linesBackwards(path)) {
    const words = parseLine(line)
      .find(({ role }) => role === "assistant")
      ?.text.trim();
    if (words) return words;
  }
  return "";
}
