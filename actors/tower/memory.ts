import { oneLine } from "../../machines/one-line.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type MemoryEntry, type MemoryKind, memoryLimits } from "../../machines/tower/memory.ts";
import { type ProposalContext, proposalChart } from "../../machines/tower/proposal.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Conversations } from "./conversations.ts";
import type { Desk, Run } from "./ports.ts";

/** Standing instructions and decisions. Only the boss changes them; a proposal holds its room until it is answered. */
export class Memory {
  readonly #runtime: Runtime;
  readonly #conversations: Conversations;
  readonly #entries: Collection<MemoryEntry>;

  constructor(runtime: Runtime, conversations: Conversations) {
    this.#runtime = runtime;
    this.#conversations = conversations;
    this.#entries = runtime.collection("tower-memory");
    runtime.onEffect(proposalChart, "memory.keep", (_, { id }) => this.#put({ ...this.get(id), state: "kept" }));
    runtime.onEffect(proposalChart, "memory.drop", (_, { id }) => this.#entries.delete(id));
  }

  /** What runs go by. */
  list(tower: string): MemoryEntry[] {
    return this.withProposals(tower).filter(({ state }) => state === "kept");
  }

  withProposals(tower: string): MemoryEntry[] {
    return this.#entries.list(tower);
  }

  get(id: string): MemoryEntry {
    const entry = this.#entries.get(id);
    if (!entry) throw new Refusal("unknown-memory", `there is no memory entry ${id}. See: sb memory`);
    return entry;
  }

  add(tower: Desk, kind: MemoryKind, text: string): MemoryEntry {
    return this.#store({ id: newId("k"), tower: tower.id, kind, text, state: "kept", cites: null });
  }

  propose({ context }: Run, kind: MemoryKind, text: string, cites: string | undefined): MemoryEntry {
    const words = cites && this.#conversations.words(cites);
    if (!words || (words.desk !== context.desk && !context.boss.includes(words.id))) {
      const remedy = "Set cites to the id in the header of the boss's message. Without one, leave a handoff note.";
      throw new Refusal("no-citation", `a proposal must cite a message of the boss to you. ${remedy}`);
    }
    const { desk: tower, deskName: towerName, workspace } = context;
    const cited = { id: words.id, gist: oneLine(words.text, 300) };
    const entry = this.#store({ id: newId("k"), tower, kind, text, state: "proposed", cites: cited });
    this.#runtime.create(proposalChart, entry.id, { tower, towerName, workspace: workspace ?? "", kind });
    return entry;
  }

  /** What the boss is asked. Its words stay out of the proposal's context. */
  question({ id, context }: Actor<ProposalContext>): string | undefined {
    const entry = this.#entries.get(id);
    if (!entry) return undefined;
    return `${context.towerName} wants to remember this ${entry.kind}: ${entry.text}\nYou had said: ${entry.cites?.gist}`;
  }

  confirm(id: string): MemoryEntry {
    if (this.get(id).state === "proposed") this.#runtime.ask(proposalChart, id, { type: "confirm" });
    return this.get(id);
  }

  edit(id: string, text: string): MemoryEntry {
    this.#store({ ...this.get(id), text });
    return this.confirm(id);
  }

  delete(id: string): MemoryEntry {
    const entry = this.get(id);
    if (entry.state === "proposed") this.#runtime.ask(proposalChart, id, { type: "reject" });
    else this.#entries.delete(id);
    return entry;
  }

  #store(draft: MemoryEntry): MemoryEntry {
    const { entryLength, entries, listLength } = memoryLimits;
    if (draft.text.trim().length > entryLength)
      throw new Refusal("too-long", `a memory entry has at most ${entryLength} characters. Shorten it, or split it.`);
    const entry = { ...draft, text: oneLine(draft.text.trim(), entryLength) };
    const others = this.withProposals(entry.tower).filter(({ id, kind }) => kind === entry.kind && id !== entry.id);
    const twin = others.find(({ text }) => text === entry.text);
    if (twin) throw new Refusal("known-memory", `that is already ${twin.state} as ${twin.id}.`);
    if (
      others.length >= entries ||
      others.reduce((sum, { text }) => sum + text.length, entry.text.length) > listLength
    ) {
      const cause = `the list of ${entry.kind}s is full (${entries} entries or ${listLength} characters, proposals included)`;
      throw new Refusal("memory-full", `${cause}. The boss can make room with: sb memory delete <id>`);
    }
    this.#put(entry);
    return entry;
  }

  #put(entry: MemoryEntry): void {
    this.#entries.put(entry.id, entry, entry.tower);
  }
}
