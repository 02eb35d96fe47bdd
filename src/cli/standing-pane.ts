import { isKeyRelease, matchesKey, ScrollView, VStack } from "pi-tui";
import type { Client } from "../protocol/client.ts";
import type { DeskView, Talk } from "../protocol/commands/tower.ts";
import type { TranscriptChange } from "../protocol/commands/transcript.ts";
import { reasonOf } from "../protocol/refusal.ts";
import { Dashboard } from "./dashboard.ts";
import { DeskBoard } from "./desk-board.ts";
import type { LocalCall } from "./local-command.ts";
import { drawn, fit, newEditor, noServer, paint, plain, runScreen, stayConnected } from "./screen.ts";

const keys = "Enter sends · new starts afresh · Esc stops the run · PgUp scrolls · Ctrl+C quits";
const bossKeys = [
  ["escape", "interrupt"],
  ["ctrl+r", "redeliver"],
  ["ctrl+x", "drop"],
] as const;

/** `sb tower` or `sb head` on a terminal. */
export async function standingPane(call: LocalCall, command: "tower" | "head"): Promise<undefined> {
  const first = (await call.withServer(({ client }) => client.call(command, call.input))).result as Talk | null;
  const workspace = first?.desk.workspace ?? undefined;
  // The head does not exist before the boss's first message.
  const deskId = Promise.withResolvers<string>();
  if (first) deskId.resolve(first.desk.id);

  await runScreen(({ tui, signal }) => {
    const [board, dashboard] = [new DeskBoard(), new Dashboard({ workspace })];
    if (first) board.show(first);
    const { dim } = paint;
    const editor = newEditor(tui);
    let trouble = "";
    const complain = (words: string): void => {
      trouble = words;
      tui.requestRender();
    };

    async function watch(client: Client): Promise<unknown> {
      let following: { run: string | undefined; stop: AbortController } | undefined;
      const onStep = (change: TranscriptChange): void => {
        board.follow(change);
        tui.requestRender();
      };
      const onView = (view: DeskView): void => {
        board.show(view);
        tui.requestRender();
        const run = view.run?.id;
        if (following && following.run === run) return;
        following?.stop.abort();
        following = { run, stop: new AbortController() };
        const options = { onItem: onStep, signal: following.stop.signal };
        if (run) client.request("transcript.watch", { who: run }, options).catch(() => {});
      };
      return Promise.race([
        dashboard.follow(client, signal, () => tui.requestRender()),
        deskId.promise.then((who) => client.request("tower.watch", { who }, { onItem: onView, signal })),
      ]);
    }

    editor.onSubmit = async (text) => {
      if (!text.trim()) return;
      editor.addToHistory(text);
      try {
        const input = { text, wait: 0, ...(workspace && { workspace: first?.desk.id }) };
        const talk = (await call.withServer(({ client }) => client.call(command, input))).result as Talk | null;
        if (talk) deskId.resolve(talk.desk.id);
        complain("");
      } catch (error) {
        if (!editor.getText()) editor.setText(text);
        complain(`sb: ${reasonOf(error)}`);
      }
    };
    tui.addInputListener((data) => {
      const [, event] = bossKeys.find(([key]) => matchesKey(data, key)) ?? [];
      const who = board.view?.desk.id;
      if (!event || !who || isKeyRelease(data)) return undefined;
      call
        .withServer(({ client }) => client.request("actor.send", { who, event }))
        .then(
          () => complain(""),
          (error: unknown) => complain(`sb: ${reasonOf(error)}`),
        );
      return { consume: true };
    });
    tui.setFocus(editor);
    void stayConnected(call, signal, watch, (up) => complain(up ? "" : noServer));

    function tree(width: number): string[] {
      const [rows, room] = [dashboard.render(width), Math.floor(tui.terminal.rows / 3)];
      if (rows.length <= room) return rows;
      return [...rows.slice(0, room - 1), fit(dim(`and ${rows.length - room + 1} more: sb top`), width)];
    }
    const rule = (width: number): string => dim("─".repeat(width));
    const above = (width: number): string[] => {
      const agenda = board.agenda.render(width);
      return [
        fit(`${board.title()}  ${dim("·")}  ${dashboard.summary()}`, width),
        ...(tui.terminal.rows >= 20 ? [rule(width), ...tree(width)] : []),
        ...(agenda.length > 0 ? [rule(width), ...agenda] : []),
        rule(width),
      ];
    };
    return new VStack([
      { component: drawn(above), shrink: 1 },
      { component: new ScrollView(board.story, { primary: true, follow: "end" }), basis: 0, grow: 1, minSize: 3 },
      { component: editor, shrink: 0 },
      { component: drawn((width) => [fit(trouble ? paint.red(plain(trouble)) : dim(keys), width)]), shrink: 0 },
    ]);
  });
}
