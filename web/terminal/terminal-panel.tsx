import "./terminal.css";
import { shallowEqual } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { reasonOf } from "../../machines/refusal.ts";
import type { Screen } from "../../src/protocol/commands/hosts.ts";
import { act, useStream } from "../net/commands.ts";
import { client, whileOnline } from "../net/connection.ts";
import type { PanelProps } from "../shell/view.ts";
import { Button } from "../ui/button.tsx";
import { isPhone } from "../ui/is-phone.ts";
import { Empty, Problem } from "../ui/layout.tsx";
import { memo } from "../ui/memo.ts";
import { toast } from "../ui/toast.tsx";
import { bytesOf } from "./key-bytes.ts";
import { type Span, styledLines } from "./styled-lines.ts";

/** The keys that a phone's keyboard lacks. */
const softKeys = [
  ["Esc", { key: "Escape" }],
  ["Tab", { key: "Tab" }],
  ["^C", { key: "c", ctrlKey: true }],
  ["↑", { key: "ArrowUp" }],
  ["↓", { key: "ArrowDown" }],
  ["Enter", { key: "Enter" }],
] as const;

/** Keys go in order, and those typed while some are under way go together. */
function keySender(who: string, signal: AbortSignal): (data: string) => Promise<void> {
  const unsent: string[] = [];
  let isSending = false;
  return async (data) => {
    // Escape with a key right behind it would read as that key with Alt.
    const joins = unsent.at(-1)?.endsWith("\x1b") === false;
    unsent.push((joins ? unsent.pop() : "") + data);
    if (isSending) return;
    isSending = true;
    try {
      for (let next = unsent.shift(); next; next = unsent.shift())
        await client.request("pane.keys", { who, data: next }, { signal });
    } catch (error) {
      unsent.length = 0;
      toast(`Keys were not sent: ${signal.aborted ? "the connection ended." : reasonOf(error)}`, { tone: "bad" });
    }
    isSending = false;
  };
}

function styleOf({ color = "var(--ink)", background, bold, dim, italic, underline, inverse }: Span): JSX.CSSProperties {
  return {
    color: inverse ? (background ?? "var(--paper)") : color,
    background: inverse ? color : background,
    fontWeight: bold ? 700 : undefined,
    opacity: dim ? 0.7 : undefined,
    fontStyle: italic ? "italic" : undefined,
    textDecoration: underline ? "underline" : undefined,
  };
}

/** A key changes one row, so the others are not drawn again. */
const Row = memo(
  ({ spans }: { spans: Span[] }) => (
    <div>
      {spans.map((span, index) => (
        <span key={index} style={styleOf(span)}>
          {span.text}
        </span>
      ))}
    </div>
  ),
  ({ spans: held }, { spans }) =>
    held.length === spans.length && held.every((span, at) => shallowEqual(span, spans[at])),
);

function Rows({ screen: { text, columns, cursor } }: { screen: Screen }): JSX.Element {
  return (
    <pre class={columns > 0 ? "screen" : "screen wrapping"} style={{ "--columns": columns }}>
      {styledLines(text).map((spans, row) => (
        <Row key={row} spans={spans} />
      ))}
      {cursor && <span class="cursor" style={{ left: `${cursor.x}ch`, top: `${cursor.y}lh` }} />}
    </pre>
  );
}

export default function TerminalPanel({ actor: { id, name, box } }: PanelProps): JSX.Element | null {
  const { data: screen, error } = useStream("pane.watch", { who: id });
  // Keys end with their connection: sent again later, they would answer whatever the screen shows by then.
  const sender = useRef<(data: string) => Promise<void>>();
  useEffect(
    () =>
      whileOnline((signal) => {
        sender.current = keySender(id, signal);
      }),
    [id],
  );
  const send = (data: string): unknown => sender.current?.(data);
  const field = useRef<HTMLTextAreaElement>(null);
  // A browser keeps Ctrl+W for itself, so a hand that is used to a shell would close the tab unasked.
  useEffect(() => {
    const askFirst = (event: Event): void => {
      if (document.activeElement === field.current) event.preventDefault();
    };
    addEventListener("beforeunload", askFirst);
    return () => removeEventListener("beforeunload", askFirst);
  }, []);
  if (!screen) {
    return error ? (
      <Empty icon="terminal" title="No terminal">
        {error}
      </Empty>
    ) : null;
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    // The one key that stays in the page, so that the keyboard is not trapped here.
    if (event.key === "Escape" && event.shiftKey) {
      // Or Chromium opens its task manager.
      event.preventDefault();
      return void document.querySelector("main")?.focus();
    }
    const isCopy = event.ctrlKey && event.key === "c" && getSelection()?.type === "Range";
    const bytes = !event.isComposing && !isCopy && bytesOf(event);
    if (!bytes) return;
    event.preventDefault();
    void send(bytes);
  };
  const flush = (event: Event): void => {
    if (!field.current?.value || (event as InputEvent).isComposing) return;
    const { value } = field.current;
    field.current.value = "";
    // Marked as a paste, a line break in it does not press Enter.
    void send(value.includes("\n") ? `\x1b[200~${value.replaceAll("\x1b", "")}\x1b[201~` : value);
  };
  return (
    <div class="panel terminal-panel">
      <Problem>{error}</Problem>
      <label class="terminal">
        <Rows screen={screen} />
        <textarea
          ref={field}
          aria-label={`Type in the terminal of ${name}. Shift+Escape leaves it.`}
          autocapitalize="off"
          autocomplete="off"
          autocorrect="off"
          spellcheck={false}
          onKeyDown={onKeyDown}
          onInput={flush}
          onCompositionEnd={flush}
        />
      </label>
      <div class="inline">
        {softKeys
          .filter(([title]) => !box || title !== "Tab")
          .map(([title, key]) => (
            <Button key={title} title={key.key} onClick={() => void send(bytesOf(key) ?? "")}>
              {title}
            </Button>
          ))}
        <span class="grow muted terminal-hint">
          Click the screen to type. {box && "Enter sends, Esc interrupts. "}Shift+Esc leaves it.
        </span>
        {!box && !isPhone() && <Button onClick={() => act("pane.focus", { who: id })}>Go to its pane</Button>}
      </div>
    </div>
  );
}
