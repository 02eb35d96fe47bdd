import type { TranscriptChange } from "./commands/transcript.ts";

/** The answer that is being written, after one more change. It is over once the transcript holds it. */
export function streamedText(before: string, change: TranscriptChange): string {
  if (change.type === "streaming") return (change.restart ? "" : before) + change.text;
  return change.type === "page" || change.entries.some(({ role }) => role === "assistant") ? "" : before;
}
