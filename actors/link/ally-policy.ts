import { rulingOn } from "../../machines/link/ally-rules.ts";
import { confirmChart } from "../../machines/link/confirm.ts";
import { isQuestion } from "../../machines/link/letter.ts";
import { allyBrief, allyPrompt, answerBrief } from "../../machines/link/prompts.ts";
import { type Message, theNet } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { newId } from "../runtime/new-id.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { until } from "../runtime/until.ts";
import type { Briefing } from "../tower/briefing.ts";
import type { Run, RunPolicy, ToolCall } from "../tower/ports.ts";
import type { AllyParts, AllyRuns } from "./ally-runs.ts";
import type { Confirm, Confirms } from "./confirms.ts";
import type { Contact, IsShared } from "./ports.ts";

const confirmsPerRun = 10;
const shownBytes = 256 * 1024;

interface PolicyParts extends AllyParts {
  allyRuns: AllyRuns;
  confirms: Confirms;
  briefing: Briefing;
  isShared: IsShared;
  confirmMs: number;
}

const parted = (): Refusal => new Refusal("run-over", "that teammate is no longer in the team. Stop here.");

/** What an ally run reads, may do and owes. Trust is looked up at each call, so a change bites at once. */
export class AllyPolicy implements RunPolicy {
  readonly #runtime: Runtime;
  readonly #parts: PolicyParts;

  constructor(runtime: Runtime, parts: PolicyParts) {
    this.#runtime = runtime;
    this.#parts = parts;
  }

  prompt(): string {
    return allyPrompt;
  }

  begin(run: Run): Message[] {
    const { allyRuns, letters, teammates, towers, briefing } = this.#parts;
    const { id: to, context } = run;
    const own = allyRuns.gather(run);
    const trust = teammates.trustOf(context.subject ?? "");
    const tower = towers.desk(context.desk);
    const asked = own.flatMap(({ answers }) => answers.flatMap((id) => letters.get(id) ?? []));
    const brief = [
      allyBrief(context.peer ?? "", trust),
      trust === "dispatch" && tower && briefing.background(tower),
      asked.length > 0 && answerBrief(asked.map((letter) => ({ id: letter.id, text: letters.textOf(letter) }))),
    ];
    const common = { to, at: this.#runtime.clock.now(), wakes: true, state: "queued" } as const;
    return [
      { ...common, id: newId("m"), from: theNet, kind: "brief", text: brief.filter(Boolean).join("\n\n") },
      ...own.map((letter) => ({
        ...common,
        id: letter.id,
        from: { role: "peer" as const, id: null, name: letter.name },
        kind: isQuestion(letter) ? "message" : "reply",
        text: letters.textOf(letter),
        note: isQuestion(letter) ? "it waits for your reply" : `in reply to ${letter.answers.join(", ")}`,
      })),
    ];
  }

  async vet(run: Run, call: ToolCall, signal: AbortSignal): Promise<void> {
    const { allyRuns, teammates, isShared } = this.#parts;
    const sender = this.#senderOf(run);
    this.#runtime.transaction.atomically(() => allyRuns.markRead(run.id));
    const staysInProject = call.path !== null && (await isShared(sender.folder, call.tool, call.path));
    const facts = { tool: call.tool, staysInProject, answersSender: this.#answersSender(run, call) };
    const ruling = rulingOn(teammates.trustOf(sender.device), facts);
    if (ruling === "refuse")
      throw new Refusal("not-for-allies", `${call.tool} is never for a teammate's run. Go on without it.`);
    if (ruling === "confirm") await this.#confirm(run, call, signal);
  }

  seesOnlyTracked({ context }: Run): boolean {
    return this.#parts.teammates.trustOf(context.subject ?? "") !== "dispatch";
  }

  owed(run: Run): string[] {
    return this.#parts.allyRuns.unanswered(run).map(({ id, name }) => `${id} to teammate ${name}`);
  }

  /** By a letter's id it answers that letter, and by the sender's name all that are open. */
  reply(run: Run, to: string, text: string): string | undefined {
    const { allyRuns, letters } = this.#parts;
    if (!this.isSender(run, to)) return undefined;
    const questions = letters.ofRun(run.id).filter(isQuestion);
    if (questions.length === 0) throw new Refusal("no-reply-owed", "an answer gets no reply. Call tower_done.");
    const choices = [questions.filter(({ id }) => id === to), allyRuns.unanswered(run), questions];
    const answers = (choices.find((some) => some.length > 0) ?? []).map(({ id }) => id);
    const { id, name } = letters.send(this.#senderOf(run), text, { asker: run.context.desk, answers });
    return `Queued ${id} for teammate ${name}; it answers ${answers.join(", ")}.`;
  }

  settle(run: Run, note: string | null): void {
    const { outcome, desk, peer } = run.context;
    if (note && outcome === "done") this.#parts.towers.records.leaveNote(desk, note, peer);
    this.#parts.allyRuns.settle(run);
  }

  /** Whether this is the id of one of the run's letters, or the id or name of their sender. */
  isSender(run: Run, who: unknown): boolean {
    if (typeof who !== "string") return false;
    const own = this.#parts.letters.ofRun(run.id);
    return own.some(({ id, device, name }) => [id, device, name.toLowerCase()].includes(who.toLowerCase()));
  }

  #senderOf(run: Run): Contact {
    const sender = this.#parts.allyRuns.senderOf(run);
    if (!sender) throw parted();
    return sender;
  }

  #answersSender(run: Run, { tool, input }: ToolCall): boolean {
    if (tool === "tower_reply") return this.isSender(run, input.to);
    // With a device, or a teammate's letter to reply to, tower_send writes to nobody else.
    const named = input.device || input.inReplyTo;
    const isRouted = Boolean(input.device) || this.#parts.letters.ofRun(run.id).some(({ id }) => id === named);
    return tool === "tower_send" && isRouted && this.isSender(run, named);
  }

  async #confirm(run: Run, call: ToolCall, signal: AbortSignal): Promise<void> {
    const runtime = this.#runtime;
    const { id } = runtime.transaction.atomically(() => this.#confirmFor(run, call));
    const isIn = (state: string): boolean => runtime.actors.get(id)?.active.has(state) ?? false;
    if (!(await until(runtime, () => !isIn("open"), signal))) throw new Refusal("cancelled", "the call was cancelled.");
    if (!isIn("granted")) {
      const cause = isIn("ended.expired") ? "nobody confirmed this call in time" : "this call was denied";
      throw new Refusal("denied", `${cause}. Go on without it, and tell the teammate so.`);
    }
    runtime.tell(confirmChart, id, { type: "used" });
  }

  /** After a restart the same call is put again, and finds its confirm. */
  #confirmFor(run: Run, { id: key, tool, input, path }: ToolCall): Confirm {
    const { confirms, teammates, letters, confirmMs } = this.#parts;
    const sender = this.#senderOf(run);
    const text = `${JSON.stringify(input, null, 2)}${path ? `\nThe path leads to ${JSON.stringify(path)}` : ""}`;
    const living = confirms.of(run.id);
    const isThis = (confirm: Confirm): boolean =>
      confirm.context.act === tool &&
      confirms.matterOf(confirm).key === key &&
      confirms.matterOf(confirm).text === text;
    const known = living.find(isThis);
    if (known) return known;
    if (living.length >= confirmsPerRun || new TextEncoder().encode(text).length > shownBytes) {
      throw new Refusal("too-much", "that is too much to ask a person to confirm. Go on without it.");
    }
    const confirm = confirms.open(
      { kind: "call", parent: run.id, from: sender.name, act: tool, ms: confirmMs },
      { text, key },
    );
    const [first] = letters.ofRun(run.id);
    if (first && teammates.trustOf(sender.device) === "forward") confirms.forward(confirm, sender, first.id);
    return confirm;
  }
}
