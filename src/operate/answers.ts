import * as z from "zod";
import { isWas, type Was } from "../../machines/context-change.ts";
import { folderOf, workspaceName } from "../../machines/hosts/workspace.ts";
import { oneLine } from "../../machines/one-line.ts";
import { shownCharts } from "../../machines/operate/views.ts";
import { maxTodos, todoStatuses } from "../../machines/session/todos.ts";
import { nothing } from "../../machines/spend/amounts.ts";
import { costGroupings } from "../../machines/spend/ledger.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import type { Screen } from "../protocol/commands/hosts.ts";

const longestScreen = { characters: 256 * 1024, rows: 2000 };
const mostStates = 64;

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
  const label = `${name}${inHost}`.replaceAll("/", "-");
  // A label that is its folder's name would not be shown.
  return `${folder}//@${device}:${folder.split(/[/\\]/).at(-1) === label ? `box ${label}` : label}`;
}

/** Gives up at the first bad item. `z.array` describes each one, and a million of those would fill the heap. */
const listOf = <Item>(item: z.ZodType<Item>, most = Number.POSITIVE_INFINITY): z.ZodType<Item[]> =>
  z
    .array(z.unknown())
    .max(most)
    .transform((given, context) => {
      const read: Item[] = [];
      for (const one of given) {
        const parsed = item.safeParse(one);
        if (!parsed.success) {
          context.addIssue("an item cannot be read");
          break;
        }
        read.push(parsed.data);
      }
      return read;
    });

/**
 * What a box may answer. It is another's computer, so each answer is checked, and each id in it is marked as that box's:
 * nothing that it says can pass for a local actor, or for another box's.
 */
export function answersFrom(box: { device: string; name: string }): Answers {
  const [text, number, yesNo] = [z.string(), z.number(), z.boolean()];
  const line = text.transform((words) => oneLine(words, 200));
  const words = listOf(line, 1000);
  // What is dated ahead would stay on a page for good, above all that happens here.
  const past = number.transform((at) => Math.min(at, Date.now()));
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
      .nullable()
      .transform((workspace) => workspaceOn(box, workspace || "/")),
    tab: id.nullable(),
    parent: id.nullable(),
    actsFor: id.nullish(),
    peer: line.nullish(),
    task: line.nullable(),
    transcript: line.nullable(),
    attention: z.object({ kind: z.enum(["permission", "plan", "question", "failed"]), text: line }).nullable(),
    states: listOf(line, mostStates),
    ended: yesNo,
    health: z.enum(["ok", "restarting", "held"]),
    createdAt: number,
    since: past,
    seq: number,
  });
  const placed = <View extends z.output<typeof viewFields>>({ attention, ...view }: View) => ({
    ...view,
    attention: attention && { ...attention, options: [] },
    pid: null,
    box,
  });
  const view = viewFields.transform(placed);
  const bossEvents = z.object({ interrupt: line.optional() });
  const todo = z.looseObject({
    ...{ id: number, subject: text, description: text.optional(), owner: text.optional() },
    ...{ status: z.enum(todoStatuses), blockedBy: listOf(number, 1000), metadata: z.record(text, z.unknown()) },
  });
  // The page reads these fields, and shows the others only as a tree of values.
  const context = z.looseObject({
    ...{ todos: listOf(todo, maxTodos).optional(), cwd: text.nullish(), model: text.nullish() },
    worktree: z.looseObject({ branch: text }).nullish(),
  });
  const details = { context: context.nullable(), bossEvents, inbox: number, parked: words };
  const steps = listOf(
    z.object({
      ...{ seq: number, previous: number, at: past, actor: id, event: line, from: words, to: words, edges: words },
      refusal,
      detail: z.record(text, z.unknown()).nullable(),
      was: z.custom<Was>(isWas).nullish(),
    }),
  );
  const entries = listOf(
    z.object({
      offset: number,
      at: number.nullable(),
      role: z.enum(["user", "assistant", "tool", "net", "note"]),
      text,
      ...{ thinking: text.optional(), call: text.optional(), diff: text.optional(), isError: yesNo.optional() },
      calls: listOf(z.object({ id: text, tool: text, args: text })).optional(),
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
    .object({ desk: view, run: view.nullable(), runs: listOf(run) })
    .transform((own) => ({ ...own, queue: [], questions: [], conversation: [], instructions: [] }));
  const message = z.object({
    ...{ id: line, at: number, to: id, kind: line, wakes: yesNo, followUp: yesNo.optional(), state: line, text },
    // The page calls the boss "you", and a box's boss is somebody else.
    from: z.object({
      role: line.transform((role) => (role === "boss" ? "operator" : role)),
      id: id.nullable(),
      name: line,
      operates: z.object({ hasInterrupted: yesNo }).optional(),
    }),
  });
  const amounts = z.object(Object.fromEntries(Object.keys(nothing).map((field) => [field, number])));
  const cost = { by: z.enum(costGroupings), since: number, rows: listOf(amounts.extend({ key: id, label: line })) };
  const diff = z.object({
    ...{ repository: line, branch: line, base: line, head: line, merged: yesNo, fileCount: number, uncommitted: words },
    commits: listOf(z.object({ id: line, subject: line })),
    files: listOf(
      z.object({ path: text, from: text.nullable(), added: number.nullable(), removed: number.nullable() }),
    ),
  });
  const audited = { at: number, session: line, team: line, device: line, name: line, act: line, outcome: line };

  function screens(): z.ZodType<Screen> {
    let shown = "";
    return z.object({ kept: number, added: text }).transform(({ kept, added }) => {
      shown = (shown.slice(0, kept) + added).slice(0, longestScreen.characters);
      return { text: shown.split("\n").slice(-longestScreen.rows).join("\n"), columns: 0, rows: 0, cursor: null };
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
    ["messages.queued", { result: listOf(message) }],
    ["cost", { result: z.object({ ...cost, total: amounts }) }],
    ["branch.diff", { result: diff }],
    ["branch.patch", { result: z.object({ patch: text, cut: yesNo }) }],
    ["operate.stop", { result: z.object({ name: line }) }],
    ["operate.audit", { result: listOf(z.object({ ...audited, target: line.nullable() })) }],
  ]);
  return { feed: z.object({ actors: listOf(view), steps }), of: (command) => answers.get(command) };
}
