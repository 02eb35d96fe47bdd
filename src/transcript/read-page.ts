import { resumeText } from "../../machines/subagent/texts.ts";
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

/** The text or error of the last assistant message that has any. What a subagent said before its resume is old news. */
export async function lastWords(path: string): Promise<string> {
  for await (const line of linesBackwards(path)) {
    const [entry] = parseLine(line);
    if (entry?.role === "net" && entry.text.includes(`]\n${resumeText}\n[sb end `)) break;
    if (entry?.role === "assistant" && entry.text.trim()) return entry.text.trim();
  }
  return "";
}
