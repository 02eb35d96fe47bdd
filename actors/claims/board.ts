import { type BoardContext, type BoardTimes, boardChart, boardId } from "../../machines/claims/board.ts";
import { type BoardLine, type BoardText, scrubText, textFromTodos } from "../../machines/claims/board-line.ts";
import { scrub } from "../../machines/claims/scrub.ts";
import { Refusal } from "../../machines/refusal.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import { isOpen } from "../../machines/session/todos.ts";
import type { Actor } from "../runtime/actor.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Session } from "../session/sessions.ts";

type LineSource = (workspace: string | undefined) => BoardLine[];

const dutyNow = (session: Session | undefined): string | null => (session && !session.ended ? dutyOf(session) : null);
const summarisedFields = ["todos", "name", "workspace", "dutyReason"] as const;

function lineOf({ context, active }: Actor<BoardContext>): BoardLine[] {
  const { main, summary, manual, updatedAt } = context;
  if (!summary || active.has("source.cleared")) return [];
  const state = active.has("age.ended") ? "ended" : active.has("age.stale") ? "stale" : "current";
  return [{ ...summary, ...manual, main, source: manual ? "manual" : "auto", state, updatedAt }];
}

/** A line for each main. Text is scrubbed before it is stored, so whatever reads the board may share it. */
export class Board {
  readonly #runtime: Runtime;
  readonly #times: BoardTimes;
  readonly #sources: LineSource[] = [];

  constructor(runtime: Runtime, times: BoardTimes) {
    this.#runtime = runtime;
    this.#times = times;
    runtime.onStep(sessionChart, ({ before, actor }) => {
      const [was, duty] = [dutyNow(before), dutyNow(actor)];
      const changed = was !== duty || summarisedFields.some((key) => before?.context[key] !== actor.context[key]);
      if (duty && changed) this.#summarise(actor, duty);
      else if (was && !duty) runtime.tell(boardChart, boardId(actor.id), { type: "mainEnded", facts: this.#facts() });
    });
  }

  /** This computer's lines, of one workspace or of all. */
  lines(workspace?: string): BoardLine[] {
    return this.#runtime.actors.living(boardChart, workspace && groupOf.workspace(workspace)).flatMap(lineOf);
  }

  /** With teammates' lines after them. */
  read(workspace?: string): BoardLine[] {
    return [...this.lines(workspace), ...this.#sources.flatMap((source) => source(workspace))];
  }

  addSource(source: LineSource): void {
    this.#sources.push(source);
  }

  /** Told after the commit, once for each workspace whose lines changed. */
  onChange(listener: (workspace: string) => void): void {
    this.#runtime.transaction.onCommit(({ actors }) => {
      const changed = actors.filter(({ chart }) => chart === boardChart).map(({ about }) => about.workspace);
      for (const workspace of new Set(changed)) if (workspace) listener(workspace);
    });
  }

  /** A part that is left out keeps what the line says now. */
  set(main: Session, change: Partial<BoardText> | "auto" | "clear"): BoardLine | null {
    const id = boardId(main.id);
    const line = this.#runtime.actors.of(boardChart, id);
    if (!line || !dutyNow(main)) throw new Refusal("not-main", "only a main has a line. Call boss_promote first.");
    const facts = this.#facts();
    const shown = line.context.manual ?? line.context.summary;
    const textOf = ({ now = shown?.now ?? "", items = shown?.items ?? [] }: Partial<BoardText>): BoardText =>
      scrubText({ now, items }, main.context.workspace);
    const event =
      typeof change === "string" ? { type: change, facts } : { type: "set" as const, text: textOf(change), facts };
    return lineOf(this.#runtime.ask(boardChart, id, event))[0] ?? null;
  }

  #summarise({ id: main, context }: Session, duty: string): void {
    const { name, workspace, todos, dutyReason } = context;
    const id = boardId(main);
    if (!this.#runtime.actors.get(id)) this.#runtime.create(boardChart, id, { main });
    const summary = {
      ...scrubText(textFromTodos(todos, dutyReason ?? ""), workspace),
      name: scrub(name, workspace),
      duty,
      workspace,
      done: todos.filter((todo) => !isOpen(todo)).length,
      total: todos.length,
    };
    this.#runtime.tell(boardChart, id, { type: "summarised", summary, facts: this.#facts() });
  }

  #facts(): BoardTimes & { now: number } {
    return { ...this.#times, now: this.#runtime.clock.now() };
  }
}
