import { homedir } from "node:os";
import { type Component, visibleWidth } from "pi-tui";
import type { Client } from "../protocol/client.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import type { QueueChange } from "../protocol/commands/queue.ts";
import { type ActorView, age, folderOf, glanceOf, kindOf, type Tone, workspaceName } from "../protocol/glance.ts";
import { counted } from "../protocol/words.ts";
import { fit, paint, plain } from "./screen.ts";

/** A heading, or an actor with the branches drawn before it. */
type Row = string | { view: ActorView; branch: string };

const looks: Readonly<Record<Tone, { mark: string; paint(text: string): string }>> = {
  busy: { mark: "●", paint: paint.green },
  calm: { mark: "○", paint: paint.dim },
  asking: { mark: "◆", paint: paint.yellow },
  bad: { mark: "✕", paint: paint.red },
};

const rank = ["head", "tower", "main", "member", "subagent", "train"];
const inOrder = (a: ActorView, b: ActorView): number =>
  rank.indexOf(a.position ?? "") - rank.indexOf(b.position ?? "") || a.createdAt - b.createdAt;

interface Node {
  label: ActorView | string;
  children: Node[];
}

/** Subagents stand under their launchers. A tab gets a node of its own once it holds two sessions. */
function treeOf(views: ActorView[]): Node[] {
  const ids = new Set(views.map(({ id }) => id));
  const byParent = Map.groupBy(views, ({ parent, position }) =>
    position === "subagent" && parent && ids.has(parent) ? parent : null,
  );
  const nodeOf = (view: ActorView): Node => ({ label: view, children: (byParent.get(view.id) ?? []).map(nodeOf) });
  const tabs = Map.groupBy(byParent.get(null) ?? [], ({ tab, id }) => tab ?? id);
  return [...tabs].flatMap(([tab, own]) =>
    own.length > 1 ? [{ label: `tab ${tab.split(/[:/#]/).at(-1)}`, children: own.map(nodeOf) }] : own.map(nodeOf),
  );
}

function rowsOf(nodes: Node[], indent = ""): Row[] {
  return nodes.flatMap(({ label, children }, index) => {
    const isLast = index === nodes.length - 1;
    const branch = `${indent}${isLast ? "└" : "├"} `;
    const row = typeof label === "string" ? paint.dim(branch + plain(label)) : { view: label, branch };
    return [row, ...rowsOf(children, `${indent}${isLast ? " " : "│"} `)];
  });
}

const heading = (workspace: string): string =>
  `${paint.bold(plain(workspaceName(workspace)))}  ${paint.dim(plain(folderOf(workspace).replace(homedir(), "~")))}`;

/** The net as a tree. With a `workspace`, only that one in full, and a line for each other tower. */
export class Dashboard implements Component {
  readonly #workspace: string | undefined;
  readonly #views = new Map<string, ActorView>();
  /** Open queue items, by id. An agent can wait on one without showing a dialog. */
  readonly #items = new Map<string, QueueChange["changed"][number]>();
  #rows: Row[] | undefined;

  constructor({ workspace }: { workspace?: string | undefined } = {}) {
    this.#workspace = workspace;
  }

  /** Keeps itself current, and calls `onChange` after each change, until `signal` aborts or the server goes. */
  follow(client: Client, signal: AbortSignal, onChange: () => void): Promise<unknown> {
    const onNet = (change: NetChange): void => {
      this.apply(change);
      onChange();
    };
    const onQueue = (change: QueueChange): void => {
      this.applyQueue(change);
      onChange();
    };
    // Only the boss may see the queue; an agent gets the tree without it.
    client.request("queue.watch", {}, { onItem: onQueue, signal }).catch(() => {});
    return client.request("net.watch", {}, { onItem: onNet, signal });
  }

  /** Takes each item of `net.watch`. */
  apply({ actors, steps }: NetChange): void {
    if (steps.length === 0) this.#views.clear();
    for (const view of actors) {
      if (view.position && !view.ended) this.#views.set(view.id, view);
      else this.#views.delete(view.id);
    }
    this.invalidate();
  }

  /** Takes each item of `queue.watch`. */
  applyQueue({ order, changed }: QueueChange): void {
    const open = new Set(order);
    for (const item of changed) this.#items.set(item.id, item);
    for (const id of this.#items.keys()) if (!open.has(id)) this.#items.delete(id);
    this.invalidate();
  }

  invalidate(): void {
    this.#rows = undefined;
  }

  /** Counts, for a title line. */
  summary(): string {
    const agents = this.#shown().filter(({ position }) => position !== "train");
    const byTone = Object.groupBy(agents, (view) => glanceOf(view).tone);
    const count = (tone: Tone, words: string): string[] =>
      byTone[tone] ? [looks[tone].paint(`${byTone[tone].length} ${words}`)] : [];
    const total = counted(agents.length, "agent");
    return [...count("asking", "for you"), ...count("bad", "in trouble"), ...count("busy", "at work"), total].join(
      " · ",
    );
  }

  render(width: number): string[] {
    this.#rows ??= this.#layOut();
    if (this.#rows.length === 0) return [fit(paint.dim("No agents yet. Start pi, and it joins by itself."), width)];
    const names = this.#rows.map((row) =>
      typeof row === "string" ? 0 : row.branch.length + visibleWidth(row.view.name),
    );
    const nameWidth = Math.min(Math.max(...names), Math.max(8, width < 60 ? width - 18 : Math.floor(width / 3)));
    return this.#rows.map((row) => fit(typeof row === "string" ? row : this.#line(row, nameWidth, width), width));
  }

  /** A narrow terminal loses the role first, then the task. */
  #line({ view, branch }: Exclude<Row, string>, nameWidth: number, width: number): string {
    const { word, tone } = glanceOf(view);
    const name = view.position === "main" ? paint.bold(plain(view.name)) : plain(view.name);
    const cells = [
      fit(paint.dim(branch) + name, nameWidth),
      ...(width >= 80 ? [paint.dim(fit(kindOf(view), 11))] : []),
      looks[tone].paint(fit(`${looks[tone].mark} ${word}`, width < 60 ? 12 : 13)),
      paint.dim(age(view.since).padStart(4)),
      ...(width - nameWidth >= 28 ? [` ${plain(view.attention?.text.slice(0, 300) ?? view.task ?? "")}`] : []),
    ];
    return cells.join(" ");
  }

  #shown(): ActorView[] {
    const asks = new Map<string | null, ActorView["attention"]>();
    for (const { actor, kind, text, asker } of this.#items.values())
      if (kind !== "idle" && kind !== "failed" && asker !== "released") asks.set(actor, { kind, text, options: [] });
    return [...this.#views.values()].map((view) => ({
      ...view,
      attention: view.attention ?? asks.get(view.id) ?? null,
    }));
  }

  #layOut(): Row[] {
    const views = this.#shown().sort(inOrder);
    const isShown = ({ workspace }: ActorView): boolean => !this.#workspace || workspace === this.#workspace;
    const byWorkspace = Map.groupBy(views.filter(isShown), ({ workspace }) => workspace ?? "");
    const sections = [...byWorkspace.keys()].sort().map((workspace): Row[] => {
      const own = byWorkspace.get(workspace) ?? [];
      return workspace ? [heading(workspace), ...rowsOf(treeOf(own))] : own.map((view) => ({ view, branch: "" }));
    });
    const towers = views.filter((view) => !isShown(view) && (view.position === "tower" || view.position === "head"));
    if (towers.length > 0)
      sections.push([paint.bold("Other towers"), ...rowsOf(towers.map((label) => ({ label, children: [] })))]);
    return sections.flatMap((rows, index) => (index > 0 ? ["", ...rows] : rows));
  }
}
