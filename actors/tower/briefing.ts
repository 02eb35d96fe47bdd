import { workspaceName } from "../../machines/hosts/workspace.ts";
import { senderName } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { type BriefSection, briefLength, composeBrief } from "../../machines/tower/brief.ts";
import { memoryLine } from "../../machines/tower/memory.ts";
import { counted, lasting } from "../../machines/words.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Session } from "../session/sessions.ts";
import type { InboxEvent } from "./desk-inbox.ts";
import type { Debt } from "./ledger.ts";
import type { Memory } from "./memory.ts";
import type { Desk } from "./ports.ts";
import type { HandoffNote } from "./records.ts";
import type { Towers } from "./towers.ts";

/** The frame around the brief counts too. */
const textLength = briefLength - 100;

const peerWords = (peer: string): string => `at the request of teammate ${JSON.stringify(peer)}, not the boss's word`;

export const debtLine = ({ id, creditor, gist, waitsFor }: Debt): string =>
  `${id} to ${senderName(creditor)}${waitsFor.length > 0 ? ", once your main has reported" : ""}: ${JSON.stringify(gist)}`;

/** Writes what a tower's run reads first. */
export class Briefing {
  readonly #runtime: Runtime;
  readonly #towers: Towers;
  readonly #memory: Memory;

  constructor(runtime: Runtime, towers: Towers, memory: Memory) {
    this.#runtime = runtime;
    this.#towers = towers;
    this.#memory = memory;
  }

  brief(tower: Desk, reader: string, events: readonly InboxEvent[], debts: readonly Debt[]): string {
    return composeBrief(
      this.#opening(tower),
      [
        { title: "Cause (the messages follow in full):", lines: events.map((event) => this.#cause(event)), room: 600 },
        { title: "Replies that you owe:", lines: debts.map(debtLine), room: 600 },
        { title: "Memory, confirmed by the boss:", lines: this.#memory.list(tower.id).map(memoryLine), room: 4000 },
        ...this.#background(tower, reader),
      ],
      textLength,
    );
  }

  /** The mains, the digest and the last note, without the memory. Reading it marks nothing as seen. */
  background(tower: Desk): string {
    return composeBrief(this.#opening(tower), this.#background(tower, "event"), textLength / 2);
  }

  #opening({ context: { name, workspace } }: Desk): string {
    return `You are ${name}, the tower of ${oneLine(workspaceName(workspace ?? ""), 80)}.`;
  }

  #background({ id, context }: Desk, reader: string): BriefSection[] {
    const { counts, lines, notes } = this.#towers.records.unseen(id, reader);
    const sessions = this.#runtime.actors.living(sessionChart, groupOf.workspace(context.workspace ?? ""));
    const mains = sessions.filter(({ about }) => about.position === "main");
    const members = sessions.filter(({ about }) => about.position === "member").map(({ about }) => about.name);
    const agents = mains.map((main) => this.#mainLine(id, main));
    if (members.length > 0) agents.push(oneLine(`members, who lead nothing: ${members.join(", ")}`, 200));
    const tally = oneLine(counts.map(([kind, count]) => `${count} ${kind}`).join(", "), 200);
    return [
      { title: "Mains:", lines: agents.length > 0 ? agents : ["none"], room: 900 },
      ...this.#noteSections(id, notes),
      {
        title: `Digest of what woke nobody (${tally}):`,
        lines: lines.map(({ at, kind, line }) => `${this.#ago(at)}, ${kind}: ${line}`).reverse(),
        reversed: true,
      },
    ];
  }

  /** Apart, so that teammates' notes get only the room that the tower's own leave. */
  #noteSections(tower: string, notes: readonly HandoffNote[]): BriefSection[] {
    const lineOf = ({ at, text, peer }: HandoffNote): string =>
      `${this.#ago(at)}${peer ? `, ${peerWords(peer)}` : ""}: ${oneLine(text, 1000)}`;
    const own = notes.filter(({ peer }) => !peer).map(lineOf);
    const others = notes.filter(({ peer }) => peer).map(lineOf);
    const room = this.#memory.list(tower).length > 0 ? 1100 : 2100;
    const left = 250 + Math.max(0, room - own.join("\n- ").length);
    return [
      { title: "Your handoff notes:", lines: own.reverse(), reversed: true, room },
      { title: "Notes of runs for teammates:", lines: others.reverse(), reversed: true, room: left },
    ];
  }

  #cause(event: InboxEvent): string {
    const { kind, from } = this.#towers.inbox.message(event) ?? {};
    return `${event.id}: ${kind} from ${from && senderName(from)}${event.possiblyHandled ? ", possibly handled already" : ""}`;
  }

  #mainLine(tower: string, { id, about, configuration, context }: Session): string {
    const awaited = this.#towers.ledger.awaited(tower, id);
    const activity = configuration.leaves.find((path) => path.startsWith("activity."))?.split(".");
    const facts = [
      about.kind,
      activity?.at(-1),
      context.children > 0 && counted(context.children, "subagent"),
      awaited && (awaited.opened ? "opened by you" : "you await its report"),
      awaited?.peer && peerWords(awaited.peer),
    ];
    const task = about.task ? `: ${JSON.stringify(oneLine(about.task, 60))}` : "";
    return `${about.name} (${facts.filter(Boolean).join(", ")})${task}`;
  }

  #ago(at: number): string {
    return `${lasting(this.#runtime.clock.now() - at)} ago`;
  }
}
