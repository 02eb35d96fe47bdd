import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { oneLine } from "../../machines/one-line.ts";
import { hourAndMinute } from "../../machines/words.ts";
import type { TranscriptEntry } from "../../src/protocol/commands/transcript.ts";
import { DiffText } from "../ui/diff-text.tsx";
import { Icon } from "../ui/icon.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { StatusMark } from "../ui/status.tsx";
import { messagesIn } from "./conversation.ts";

type Call = NonNullable<TranscriptEntry["calls"]>[number];

const tellingArguments = ["command", "path", "file_path", "pattern", "name", "subject", "question", "message"];

/** Its content is rendered only once it is opened. */
function Fold({ summary, children }: { summary: ComponentChildren; children: ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {summary}
        <Icon name={isOpen ? "down" : "right"} />
      </summary>
      {isOpen && <div class="fold-body">{children}</div>}
    </details>
  );
}

/** Arguments that were cut are no JSON any more, and are shown as they are. */
function argumentsOf(json: string): [name: string, value: string][] {
  try {
    return Object.entries(JSON.parse(json)).map(([name, it]) => [
      name,
      typeof it === "string" ? it : JSON.stringify(it),
    ]);
  } catch {
    return [["arguments", json]];
  }
}

function ToolCall({ call, result }: { call?: Call; result?: TranscriptEntry | undefined }): JSX.Element {
  const given = argumentsOf(call?.args ?? "{}");
  const telling = given.find(([name]) => tellingArguments.includes(name)) ?? given[0];
  const [tone, label] = !result
    ? (["rest", "no result yet"] as const)
    : result.isError
      ? (["bad", "failed"] as const)
      : (["good", "done"] as const);
  const summary = (
    <>
      <StatusMark tone={tone} label={label} />
      <strong>{call?.tool ?? "result"}</strong>
      <span class="grow clip">{oneLine((result?.isError || !call ? result?.text : telling?.[1]) ?? "")}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {given.length > 0 && !result?.diff && <pre>{given.map(([name, value]) => `${name}: ${value}`).join("\n")}</pre>}
      {result?.diff && <DiffText text={result.diff} />}
      {result?.text && <pre>{result.text}</pre>}
    </Fold>
  );
}

interface SaidProps {
  who: string;
  at: number | null;
  isBoss: boolean;
  text: string;
}

function Said({ who, at, isBoss, text }: SaidProps): JSX.Element {
  return (
    <div class="said" data-boss={isBoss}>
      <div class="said-head">
        <span class="grow">{who}</span>
        {at !== null && <time class="age">{hourAndMinute(at)}</time>}
      </div>
      <Markdown text={text} />
    </div>
  );
}

function Received({ entry: { text, at } }: { entry: TranscriptEntry }): JSX.Element {
  const messages = messagesIn(text);
  if (messages.length === 0) return <Said who="Straw Boss" at={at} isBoss={false} text={text} />;
  return (
    <>
      {messages.map(({ kind, id, from, body }) => {
        const isBoss = from === "the boss";
        // A long note in a header instructs the model, and says nothing of the sender.
        const who = isBoss ? "You" : `${kind} from ${from.replaceAll(/, an agent and not the boss|; .{100,}/g, "")}`;
        return <Said key={id} who={who} at={at} isBoss={isBoss} text={body} />;
      })}
    </>
  );
}

interface EntryProps {
  entry: TranscriptEntry;
  resultOf(call: string): TranscriptEntry | undefined;
}

export function Entry({ entry, resultOf }: EntryProps): JSX.Element {
  const { role, text, at, thinking, calls = [], isError } = entry;
  if (role === "tool") return <ToolCall result={entry} />;
  if (role === "net") return <Received entry={entry} />;
  if (role !== "assistant")
    return <Said who={role === "user" ? "Prompt" : "Note"} at={at} isBoss={role === "user"} text={text} />;
  return (
    <>
      {thinking && (
        <Fold summary={<span class="grow clip">Thinking: {oneLine(thinking)}</span>}>
          <pre>{thinking}</pre>
        </Fold>
      )}
      {text && (
        <div class={isError ? "answer problem" : "answer"}>
          <Markdown text={text} />
        </div>
      )}
      {calls.map((call) => (
        <ToolCall key={call.id} call={call} result={resultOf(call.id)} />
      ))}
    </>
  );
}
