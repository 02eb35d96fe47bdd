import { z } from "zod";
import { linesBackwards } from "../transcript/lines-backwards.ts";

const assistantEntry = z.object({
  message: z.object({
    role: z.literal("assistant"),
    content: z.array(z.object({ type: z.string(), text: z.string().optional() })),
    stopReason: z.string().optional(),
    errorMessage: z.string().optional(),
  }),
});

function wordsOf(line: string): string {
  try {
    const { content, stopReason, errorMessage } = assistantEntry.parse(JSON.parse(line)).message;
    const texts = content.map(({ type, text }) => type === "text" && text);
    return [...texts, stopReason === "error" && errorMessage].filter(Boolean).join("\n").trim();
  } catch {
    // Another kind of entry, or a line that a death cut short.
    return "";
  }
}

/** The text or error of the last assistant message that has any, in one of pi's session files. */
export async function lastWords(transcript: string): Promise<string> {
  for await (const { text } of linesBackwards(transcript)) {
    const words = text.includes('"assistant"') && wordsOf(text);
    if (words) return words;
  }
  return "";
}
