import { oneLine } from "../../machines/one-line.ts";
import type { PastRun } from "../../machines/tower/views.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { BoundedLog } from "./bounded-log.ts";

/** Only a tower's latest conversation reads on, so all of them share one mark. */
const seenKey = (tower: string, reader: string): string => `${tower}/${reader === "event" ? reader : "conversation"}`;

export const digestLineLength = 400;

export interface HandoffNote {
  at: number;
  text: string;
  peer: string | null;
}

/** How far a tower's records went at one moment. */
export interface Mark {
  lines: number;
  notes: number;
  /** All digest lines ever, by kind. It also counts those that are no longer kept. */
  totals: Record<string, number>;
}

const start: Mark = { lines: 0, notes: 0, totals: {} };

/** What is written down for later runs: the digest, handoff notes, and the runs themselves. */
export class Records {
  readonly runs: BoundedLog<PastRun>;
  readonly #runtime: Runtime;
  readonly #digest: BoundedLog<{ at: number; kind: string; line: string }>;
  readonly #notes: BoundedLog<HandoffNote>;
  /** Apart, so that no number of teammates' notes can push it out. */
  readonly #lastOwnNote: Collection<HandoffNote>;
  readonly #totals: Collection<Mark["totals"]>;
  readonly #seen: Collection<Mark & { reader: string }>;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.runs = new BoundedLog(runtime, "tower-past-run", 50);
    this.#digest = new BoundedLog(runtime, "tower-digest", 200);
    this.#notes = new BoundedLog(runtime, "tower-note", 20);
    this.#lastOwnNote = runtime.collection("tower-last-note");
    this.#totals = runtime.collection("tower-digest-total");
    this.#seen = runtime.collection("tower-seen");
  }

  record(tower: string, kind: string, line: string): void {
    const totals = this.#totals.get(tower) ?? {};
    this.#totals.put(tower, { ...totals, [kind]: (totals[kind] ?? 0) + 1 });
    this.#digest.add(tower, { at: this.#runtime.clock.now(), kind, line: oneLine(line, digestLineLength) });
  }

  leaveNote(tower: string, text: string, peer: string | null): void {
    const note = { at: this.#runtime.clock.now(), text, peer };
    this.#notes.add(tower, note);
    if (!peer) this.#lastOwnNote.put(tower, note);
  }

  mark(tower: string): Mark {
    return { lines: this.#digest.last(tower), notes: this.#notes.last(tower), totals: this.#totals.get(tower) ?? {} };
  }

  /** Event runs read as one reader, and each conversation as another. */
  markSeen(tower: string, reader: string, mark: Mark): void {
    this.#seen.put(seenKey(tower, reader), { ...mark, reader });
  }

  /** A reader that is new starts where the event runs are. */
  unseen(
    tower: string,
    reader: string,
  ): { counts: [string, number][]; lines: { at: number; kind: string; line: string }[]; notes: HandoffNote[] } {
    const latest = this.#seen.get(seenKey(tower, reader));
    const own = latest?.reader === reader ? latest : undefined;
    const seen = own ?? this.#seen.get(seenKey(tower, "event")) ?? start;
    const counts = Object.entries(this.#totals.get(tower) ?? {})
      .map(([kind, total]): [string, number] => [kind, total - (seen.totals[kind] ?? 0)])
      .filter(([, count]) => count > 0);
    const notes = this.#notes.after(tower, seen.notes);
    const last = this.#lastOwnNote.get(tower);
    const remembers = own && reader !== "event";
    if (last && !remembers && notes.every(({ peer }) => peer)) notes.unshift(last);
    return { counts, lines: this.#digest.after(tower, seen.lines), notes };
  }
}
