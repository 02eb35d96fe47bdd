import type { TranscriptChange, TranscriptEntry } from "../../src/protocol/commands/transcript.ts";
import { streamedText } from "../../src/protocol/streamed-text.ts";

/** Entries that are rendered together. A chunk that is full never changes again. */
export type Chunk = readonly TranscriptEntry[];

export interface Conversation {
  chunks: Chunk[];
  /** The answer that is being written. */
  streaming: string;
  /** Where the entries before the first chunk end, if there are any. */
  before: number | null;
  /** Changes when all that is shown is replaced. */
  edition: symbol;
}

const chunkEntries = 16;
const chunkCharacters = 10_000;

/** A tool's result is folded away, so it costs nothing to show. */
const sizeOf = (chunk: Chunk): number =>
  chunk.reduce((sum, { role, text }) => sum + (role === "tool" ? 0 : text.length), 0);

export function appended(chunks: readonly Chunk[], entries: TranscriptEntry[]): Chunk[] {
  const result = [...chunks];
  for (const entry of entries) {
    const last = result.at(-1);
    // A result stays with its call, however full that chunk is.
    const fits = last && (entry.role === "tool" || (last.length < chunkEntries && sizeOf(last) < chunkCharacters));
    if (fits) result[result.length - 1] = [...last, entry];
    else result.push([entry]);
  }
  return result;
}

export function withChange(held: Conversation | undefined, change: TranscriptChange): Conversation {
  const blank: Conversation = { chunks: [], streaming: "", before: null, edition: Symbol() };
  if (change.type === "page") return { ...blank, chunks: appended([], change.entries), before: change.before };
  const now = held ?? blank;
  const chunks = change.type === "entries" ? appended(now.chunks, change.entries) : now.chunks;
  return { ...now, chunks, streaming: streamedText(now.streaming, change) };
}

/** The header is written by the server, and the sender cannot know the id that closes it. A long text is cut before that. */
const frame = /^\[sb (\S+) (\S+) from (.*)\]\n([\s\S]*?)(?:\n\[sb end \2\]$|(?![\s\S]))/gm;

/** The messages that the net delivered in one entry. */
export const messagesIn = (text: string): { kind: string; id: string; from: string; body: string }[] =>
  [...text.matchAll(frame)].map(([, kind = "", id = "", from = "", body = ""]) => ({ kind, id, from, body }));

/** Some models give calls the same id in each turn, or none, so only the results right behind an entry can be its own. */
export function resultsAfter(entries: Chunk, index: number): Chunk {
  const end = entries.findIndex(({ role }, at) => at > index && role === "assistant");
  return entries.slice(index + 1, end < 0 ? undefined : end).filter(({ role }) => role === "tool");
}

/** Whether an entry is a result that is shown inside its call. */
export function isShownInCall(entries: Chunk, index: number): boolean {
  const asker = entries.findLast(({ role }, at) => at < index && role === "assistant");
  return entries[index]?.role === "tool" && !!asker?.calls?.some(({ id }) => id === entries[index]?.call);
}
