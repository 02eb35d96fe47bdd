import type { ActorView } from "../../machines/actor-view.ts";
import type { Message } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { firstOf, type Line } from "../../machines/operate/line.ts";
import type { QueueItem } from "../../machines/queue/item.ts";
import type { TranscriptEntry } from "../protocol/commands/transcript.ts";
import { glanceOf } from "../protocol/glance.ts";
import { printable } from "../protocol/printable.ts";
import { entryWords } from "../transcript/entry-words.ts";

const scrollback = { rows: 200, characters: 30_000 };

const styles = { plain: 0, dim: 2, cursor: 7, bad: 31, good: 32, asking: 33, busy: 34, said: 36 } as const;
const entryStyles = { user: "said", net: "said", assistant: "plain", tool: "dim", note: "dim" } as const;

/** Row by row, so that any row can be the first. Only here does an escape sequence get into a screen. */
const styled = (style: keyof typeof styles, text: string): string =>
  printable(text).replaceAll(/^.+$/gm, `\x1b[${styles[style]}m$&\x1b[0m`);

/** A message's own text cannot hold a line like these: `deliveryOf` escapes it. */
const unframed = (text: string): string =>
  text.replaceAll(/^\[sb \S+ \S+ from ([^;\n]*).*\]$/gm, "From $1:").replaceAll(/\n\[sb end \S+\]$/gm, "");

export function entryRows(entry: TranscriptEntry): string {
  const words = entryWords(entry.role === "net" ? { ...entry, text: unframed(entry.text) } : entry);
  return (
    words && `${entry.role === "tool" ? "" : "\n"}${styled(entry.isError ? "bad" : entryStyles[entry.role], words)}\n`
  );
}

/** The last whole rows that fit. */
export function lastRows(text: string): string {
  const from = text.length > scrollback.characters ? text.indexOf("\n", text.length - scrollback.characters) + 1 : 0;
  return text.slice(from).split("\n").slice(-scrollback.rows).join("\n");
}

function questionRows({ kind, text, questions, options, takes }: QueueItem): string {
  const choices = questions[0]?.options.map((option, index) => `  ${index + 1}. ${option}`) ?? [];
  const ways = [choices.length > 0 ? "a number" : options.join(" or "), takes.includes("reply") && "your own words"];
  const how = `Answer this ${kind} with ${ways.filter(Boolean).join(" or ")}.`;
  return `${styled("asking", [text, questions[0]?.text, ...choices].filter(Boolean).join("\n"))}\n${styled("dim", how)}`;
}

export interface Scene {
  actor: ActorView;
  /** Rows from `entryRows`. */
  past: string;
  streaming: string;
  queued: Message[];
  question: QueueItem | undefined;
}

/** All that stands above the line. */
export function sceneRows({ actor, past, streaming, queued, question }: Scene): string {
  const { word, tone } = glanceOf(actor);
  const said = streaming && entryRows({ role: "assistant", text: streaming, offset: 0, at: null });
  const parts = [
    lastRows(past + said).trim(),
    queued.map(({ from, text }) => styled("dim", `Queued, from ${from.name}: ${oneLine(text)}`)).join("\n"),
    question && questionRows(question),
    styled(tone === "calm" ? "dim" : tone, `── ${actor.name} · ${word}`),
  ];
  return parts.filter(Boolean).join("\n\n");
}

export function lineRows({ before, after }: Line, notice: string): string {
  const under = firstOf(after);
  const cursor = under.trim() ? styled("cursor", under) : `${styled("cursor", " ")}${under.replace(" ", "")}`;
  const line = `${styled("good", "❯")} ${printable(before)}${cursor}${printable(after.slice(under.length))}`;
  return notice ? `${line}\n${styled("bad", `sb: ${notice}`)}` : line;
}
