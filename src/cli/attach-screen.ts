import { Container, isKeyRelease, matchesKey, ProcessTerminal, Text, TuiMainScreen } from "pi-tui";
import type { TranscriptChange } from "../protocol/commands/transcript.ts";
import { printable } from "../protocol/printable.ts";
import { streamedText } from "../protocol/streamed-text.ts";
import { newEditor, paint } from "./screen.ts";

export interface Attachment {
  /** Never resolves: a conversation can always go on. */
  watch(onChange: (change: TranscriptChange, text: string) => void): Promise<unknown>;
  /** Calls back with the agent's name and state now, and at each change. */
  watchState(onState: (label: string) => void): Promise<unknown>;
  /** Both resolve with the refusal's words, if there is one. */
  steer(message: string): Promise<string | undefined>;
  interrupt(): Promise<string | undefined>;
}

const keys = "Enter sends · Esc interrupts · Ctrl+C detaches";

/** The conversation scrolls in the terminal's own history, above a prompt. Resolves when the boss detaches. */
export async function attachScreen(attachment: Attachment): Promise<void> {
  const tui = new TuiMainScreen(new ProcessTerminal());
  const conversation = new Container();
  const [streaming, status] = [new Text("", 2, 0), new Text("", 0, 0)];
  const editor = newEditor(tui);
  const detached = Promise.withResolvers<void>();
  let answer = "";

  function add(text: string | undefined): void {
    if (text) conversation.addChild(new Text(printable(text), 0, 0));
    tui.requestRender();
  }

  function show(change: TranscriptChange, text: string): void {
    if (change.type === "page") conversation.clear();
    answer = streamedText(answer, change);
    streaming.setText(printable(answer));
    add(text);
  }

  editor.onSubmit = async (message) => {
    const refusal = message.trim() && (await attachment.steer(message));
    if (refusal && !editor.getText()) editor.setText(message);
    add(refusal);
  };
  tui.addInputListener((data) => {
    if (isKeyRelease(data)) return undefined;
    if (matchesKey(data, "ctrl+c")) detached.resolve();
    else if (matchesKey(data, "escape")) void attachment.interrupt().then(add);
    else return undefined;
    return { consume: true };
  });
  for (const part of [conversation, streaming, editor, status]) tui.addChild(part);
  tui.setFocus(editor);
  tui.start();
  const state = attachment.watchState((label) => {
    status.setText(`${printable(label)}  ${paint.dim(keys)}`);
    tui.requestRender();
  });
  await Promise.race([detached.promise, attachment.watch(show), state]).finally(() => tui.stop());
}
