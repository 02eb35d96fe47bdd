import * as z from "zod";
import { cut } from "../../machines/cut.ts";
import type { TranscriptEntry } from "../protocol/commands/transcript.ts";
import type { FileLine } from "./lines-backwards.ts";

const longestText = 64_000;

const textBlocks = z.union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))]);

/** pi's `toolCall` and Claude Code's `tool_use` and `tool_result`, beside the text and thinking that both have. */
const block = z.object({
  type: z.string(),
  text: z.string().optional(),
  thinking: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
  arguments: z.unknown().optional(),
  input: z.unknown().optional(),
  tool_use_id: z.string().optional(),
  content: textBlocks.optional().catch(undefined),
  is_error: z.boolean().optional(),
});

const blocks = z.union([
  z.string().transform((text): z.output<typeof block>[] => [{ type: "text", text }]),
  z.array(block),
]);

const sessionLine = z.object({
  type: z.string(),
  timestamp: z.string().optional(),
  isMeta: z.boolean().optional(),
  origin: z.object({ kind: z.string() }).optional().catch(undefined),
  customType: z.string().optional(),
  display: z.boolean().optional(),
  content: textBlocks.optional(),
  summary: z.string().optional(),
  message: z
    .object({
      role: z.string(),
      content: blocks,
      toolCallId: z.string().optional(),
      isError: z.boolean().optional(),
      stopReason: z.string().optional(),
      errorMessage: z.string().optional(),
      details: z.object({ diff: z.string() }).optional().catch(undefined),
    })
    .optional(),
});

type Parsed = Omit<TranscriptEntry, "offset" | "at">;

const clipped = (text: string): string => cut(text, longestText, `\n[cut: ${text.length} characters in all]`);

function textOf(content: z.output<typeof textBlocks> = ""): string {
  if (typeof content === "string") return clipped(content);
  return clipped(content.flatMap(({ type, text }) => (type === "image" ? "[image]" : (text ?? []))).join("\n"));
}

/** pi's placeholder for "no model" fails with words that name no remedy. */
const inPlainWords = (error?: string): string | undefined =>
  error === "Unknown provider: unknown"
    ? "pi has no model. Type /login in a pi, or export your provider's key. See: sb doctor"
    : error;

function fromMessage(message: NonNullable<z.output<typeof sessionLine>["message"]>): Parsed[] {
  const { role, content, toolCallId, isError, stopReason, errorMessage, details } = message;
  const text = textOf(content);
  if (role === "toolResult")
    return [{ role: "tool", text, call: toolCallId, isError, diff: details && clipped(details.diff) }];
  if (role === "user") {
    const results = content
      .filter(({ type }) => type === "tool_result")
      .map(
        (result): Parsed => ({
          role: "tool",
          text: textOf(result.content),
          call: result.tool_use_id,
          isError: result.is_error,
        }),
      );
    return text ? [...results, { role, text }] : results;
  }
  if (role !== "assistant") return [];
  const calls = content
    .filter(({ type }) => type === "toolCall" || type === "tool_use")
    .map(({ id = "", name = "", ...call }) => ({
      id,
      tool: name,
      args: clipped(JSON.stringify(call.arguments ?? call.input ?? {})),
    }));
  const thinking = clipped(content.flatMap((part) => part.thinking ?? []).join("\n")) || undefined;
  const failed = stopReason === "error";
  const cutOff = stopReason === "length" && "[cut off at the model's output limit]";
  return [
    {
      role,
      text: [text, failed && inPlainWords(errorMessage), cutOff].filter(Boolean).join("\n"),
      thinking,
      calls,
      isError: failed,
    },
  ];
}

/** pi's, and Claude Code's two. That one also keeps a copy of each request's messages, under a type of its own. */
const turnTypes = ["message", "user", "assistant"];

/** Claude Code's wrapping of what our hook printed to wake it. */
const wakeUp =
  /^<task-notification>\n.*\n<\/task-notification>\n<system-reminder>\nStop hook [^"\n]*"[^"\n]*": (\[sb [\s\S]*?)(?:\n<\/system-reminder>)?$/;

/** Claude Code files these as prompts, though nobody typed them. */
function fromNotification(text: string): Parsed {
  const messages = wakeUp.exec(text)?.[1];
  return messages ? { role: "net", text: messages } : { role: "note", text };
}

function fromLine({
  type,
  isMeta,
  origin,
  message,
  customType,
  display,
  content,
  summary,
}: z.output<typeof sessionLine>): Parsed[] {
  if (message) {
    if (isMeta || !turnTypes.includes(type)) return [];
    return origin?.kind === "task-notification" ? [fromNotification(textOf(message.content))] : fromMessage(message);
  }
  if (type === "custom_message" && display)
    return [{ role: customType === "straw-boss" ? "net" : "note", text: textOf(content) }];
  return type === "compaction" ? [{ role: "note", text: `Compacted. ${textOf(summary)}` }] : [];
}

/** A line that is no part of the conversation, or that a death cut short, gives nothing. */
export function parseLine({ text, offset }: FileLine): TranscriptEntry[] {
  try {
    const line = sessionLine.parse(JSON.parse(text));
    const at = Date.parse(line.timestamp ?? "") || null;
    return fromLine(line).map((entry) => ({ offset, at, ...entry }));
  } catch {
    return [];
  }
}
