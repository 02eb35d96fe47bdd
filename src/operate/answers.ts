import * as z from "zod";
import { folderOf, workspaceName } from "../../machines/hosts/workspace.ts";
import { oneLine } from "../../machines/one-line.ts";
import { shownCharts } from "../../machines/operate/views.ts";
import { nothing } from "../../machines/spend/amounts.ts";
import { costGroupings } from "../../machines/spend/ledger.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import type { Screen } from "../protocol/commands/hosts.ts";

const longestScreen = 1024 * 1024;

/** A stream's schema is made for each request, since an item may build on the one before. */
type Answer = { result: z.ZodType } | { items(): z.ZodType };

export interface Answers {
  feed: z.ZodType<NetChange>;
  of(command: string): Answer | undefined;
}

/** Its folder, under the name that `workspaceName` shows beside it. No local workspace has an `@` there. */
function workspaceOn({ device, name }: { device: string; name: string }, workspace: string): string {
  const folder = folderOf(workspace);
  const inHost = workspaceName(workspace).slice(workspaceName(folder).length);
  return `${folder}//@${device}:${`${name}${inHost}`.replaceAll("/", "-")}`;
}

/**
 * What a box may answer. It is another's computer, so each answer is checked, and each id in it is marked as that box's:
 * nothing that it says can pass for a local actor, or for another box's.
 */
export function answersFrom(box: { device: string; name: string }): Answers {
  const [text, number, yesNo] = [z.string(), z.number(), z.boolean()];
  const line = text.transform((words) => oneLine(words, 200));
  const words = z.array(line).max(1000);
  const id = text.max(4096).transform((own) => `${own}@${box.device}`);
  const refusal = z.object({ code: line, reason: text }).nullable();
  const viewFields = z.object({
    id,
    chart: z.enum(shownCharts),
    position: z.enum(["member", "main", "subagent", "tower"]).nullable(),
    kind: line.nullable(),
    name: line,
    workspace: text
      .max(4096)
      .transform((workspace) => workspaceOn(box, workspace))
      .nullable(),
    tab: id.nullable(),
    parent: id.nullable(),
    actsFor: id.nullish(),
    peer: line.nullish(),
    task: line.nullable(),
    transcript: line.nullable(),
    attention: z.object({ kind: z.enum(["permission", "plan", "question", "failed"]), text: line }).nullable(),
    states: words,
    ended: yesNo,
    health: z.enum(["ok", "restarting", "held"]),
    createdAt: number,
    since: number,
    seq: number,
  });
  const placed = <View extends z.output<typeof viewFields>>({ attention, ...view }: View) => ({
    ...view,
    attention: attention && { ...attention, options: [] },
    pid: null,
    box,
  });
  const view = viewFields.transform(placed);
  const details = { context: z.unknown(), bossEvents: z.record(text, line), inbox: number, parked: words };
  const steps = z.array(
    z.object({
      ...{ seq: number, previous: number, at: number, actor: id, event: line, from: words, to: words, edges: words },
      refusal,
      detail: z.record(text, z.unknown()).nullable(),
      was: z.custom<never>().optional(),
    }),
  );
  const entries = z.array(
    z.object({
      offset: number,
      at: number.nullable(),
      role: z.enum(["user", "assistant", "tool", "net", "note"]),
      text,
      ...{ thinking: text.optional(), call: text.optional(), diff: text.optional(), isError: yesNo.optional() },
      calls: z.array(z.object({ id: text, tool: text, args: text })).optional(),
    }),
  );
  const page = z.object({ entries, before: number.nullable() });
  const transcriptChange = z.discriminatedUnion("type", [
    page.extend({ type: z.literal("page") }),
    z.object({ type: z.literal("entries"), entries }),
    z.object({ type: z.literal("streaming"), text, restart: yesNo }),
  ]);
  const run = z.object({
    ...{ id, at: number, note: text.nullable(), peer: line.nullable(), transcript: line },
    kind: z.enum(["event", "conversation", "ally"]),
    outcome: z.enum(["done", "idled", "failed", "interrupted", "stopped"]),
  });
  const desk = z
    .object({ desk: view, run: view.nullable(), runs: z.array(run) })
    .transform((own) => ({ ...own, queue: [], questions: [], conversation: [], instructions: [] }));
  const message = z.object({
    ...{ id: line, at: number, to: id, kind: line, wakes: yesNo, followUp: yesNo.optional(), state: line, text },
    from: z.object({ role: line, id: id.nullable(), name: line }),
  });
  const amounts = z.object(Object.fromEntries(Object.keys(nothing).map((field) => [field, number])));
  const cost = { by: z.enum(costGroupings), since: number, rows: z.array(amounts.extend({ key: id, label: line })) };
  const diff = z.object({
    ...{ repository: line, branch: line, base: line, head: line, merged: yesNo, fileCount: number, uncommitted: words },
    commits: z.array(z.object({ id: line, subject: line })),
    files: z.array(
      z.object({ path: text, from: text.nullable(), added: number.nullable(), removed: number.nullable() }),
    ),
  });
  const audited = { at: number, session: line, team: line, device: line, name: line, act: line, outcome: line };

  function screens(): z.ZodType<Screen> {
    let shown = "";
    return z.object({ kept: number, added: text }).transform(({ kept, added }) => {
      shown = (shown.slice(0, kept) + added).slice(0, longestScreen);
      return { text: shown, columns: 0, rows: 0, cursor: null };
    });
  }

  const answers = new Map<string, Answer>([
    ["actor.show", { result: viewFields.extend({ ...details, error: text.nullable() }).transform(placed) }],
    ["actor.log", { result: steps }],
    ["actor.send", { result: view }],
    ["actor.stop", { result: view }],
    ["tower.watch", { items: () => desk }],
    ["pane.show", { result: yesNo.transform((has) => (has ? { host: "box", id: box.device } : null)) }],
    ["pane.watch", { items: screens }],
    ["pane.keys", { result: z.null() }],
    ["transcript.page", { result: page }],
    ["transcript.watch", { items: () => transcriptChange }],
    ["send", { result: z.object({ id: line, state: line }) }],
    ["messages.queued", { result: z.array(message) }],
    ["cost", { result: z.object({ ...cost, total: amounts }) }],
    ["branch.diff", { result: diff }],
    ["branch.patch", { result: z.object({ patch: text, cut: yesNo }) }],
    ["operate.stop", { result: z.object({ name: line }) }],
    ["operate.audit", { result: z.array(z.object({ ...audited, target: line.nullable() })) }],
  ]);
  return { feed: z.object({ actors: z.array(view), steps }), of: (command) => answers.get(command) };
}
