import { Refusal } from "../../machines/refusal.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { childKey, subagentChart } from "../../machines/subagent/chart.ts";
import { toolsOfKind } from "../../machines/subagent/kind.ts";
import { resultText, resumeText, subagentPrompt } from "../../machines/subagent/texts.ts";
import type { SubagentContext, SubagentInput } from "../../machines/subagent/types.ts";
import type { Core, Subject } from "../core.ts";
import type { PaneWorks } from "../hosts/ports.ts";
import { senderOf } from "../mail/mail.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import { groupOf } from "../runtime/registry.ts";
import { takesEvents } from "../runtime/restart-policy.ts";
import { until } from "../runtime/until.ts";
import type { Session } from "../session/sessions.ts";
import { runSubagentJobs } from "./jobs.ts";
import type { Role, Worktrees } from "./ports.ts";

export type Subagent = Actor<SubagentContext>;

export interface Dispatch extends Omit<SubagentInput, "parent" | "workspace" | "tab" | "transcript" | "role"> {
  role: Role | null;
  message: string;
}

/** Children of sessions: their queue, their task, and their result. */
export class Subagents implements Subject {
  readonly #core: Core;
  readonly #limit: number;
  /** Each child's role as it was at dispatch, so that a resumed child keeps its prompt and tools. */
  readonly #roles: Collection<Pick<Role, "prompt" | "tools">>;
  readonly #outputs: Collection<string>;
  /** Ids, scoped by launcher. */
  readonly #dispatched: Collection<string>;
  #panes: PaneWorks | undefined;

  constructor(core: Core, worktrees: Worktrees, { children }: { children: number }) {
    const { runtime, presence, mail } = core;
    this.#core = core;
    this.#limit = children;
    this.#roles = runtime.collection("subagent-role");
    this.#outputs = runtime.collection("subagent-output");
    this.#dispatched = runtime.collection("subagent-of");
    runtime.onForget(subagentChart, ({ id }) => {
      for (const records of [this.#roles, this.#dispatched]) records.delete(id);
    });
    runSubagentJobs(core, worktrees, () => this.#panes, this.#outputs);

    presence.register(subagentChart, {
      arrived: ({ id }, launched) => runtime.ask(subagentChart, id, { type: "connected", ...launched }),
      report: ({ id }, report) => {
        const facts = { unread: mail.inbox(id).some(({ wakes }) => wakes) };
        runtime.tell(subagentChart, id, { type: "report", ...report, facts });
      },
      profile: ({ id, active, context }) => {
        const role = this.#roles.get(id);
        return {
          name: context.name,
          // A pi that is being ended must take in no more messages, which would count as delivered.
          position: active.has("launched") ? "subagent" : null,
          prompt: subagentPrompt(context, role?.prompt ?? ""),
          allowedTools: toolsOfKind(context.kind, role?.tools ?? null),
          footer: `${context.name} · ${context.kind}`,
          interrupted: false,
        };
      },
    });
    runtime.onEffect(subagentChart, "result.send", (_, child) => this.#sendResult(child));
    runtime.onEffect(subagentChart, "task.continue", (_, { id }) => mail.notify(id, resumeText, { wakes: true }));
    runtime.onEffect(sessionChart, "children.interrupt", (_, { id }) => this.#interrupt(this.childrenOf(id), "quit"));
    runtime.onAnyStep(({ before, actor: { about, ended } }) => {
      const hasChanged = before?.ended !== ended || before.about.parent !== about.parent;
      if (about.position === "subagent" && about.parent && hasChanged) this.#childrenChanged(about.parent);
    });
    runtime.onRecovery(subagentChart, ({ context }) => this.#childrenChanged(context.parent));
    runtime.onStep(sessionChart, ({ before, actor: { id, context } }) => {
      const { workspace, tab } = context;
      if (!before || (before.context.workspace === workspace && before.context.tab === tab)) return;
      for (const child of this.#withGuests(id)) runtime.tellAny(child.id, { type: "moved", workspace, tab });
    });
    mail.onChange(({ kind, state, from }) => {
      const child = kind === "result" && state !== "queued" && runtime.actors.of(subagentChart, from.id);
      if (child) runtime.tell(subagentChart, child.id, { type: "delivered" });
    });
  }

  /** Without this, every child is headless. */
  usePanes(panes: PaneWorks): void {
    this.#panes = panes;
  }

  childrenOf(parent: string): Subagent[] {
    return this.#core.runtime.actors.living(subagentChart, groupOf.parent(parent));
  }

  /** The launcher's child of this name, ended or not. */
  child(launcher: Session, name: string): Subagent {
    const { actors } = this.#core.runtime;
    const child = actors.of(subagentChart, actors.holder(childKey(launcher.id, name))?.id ?? name);
    if (child?.context.parent === launcher.id) return child;
    const known = this.everyChildOf(launcher.id).map(({ context }) => context.name);
    throw new Refusal("unknown-name", `you have no subagent called ${name}. Yours: ${known.join(", ") || "none"}.`);
  }

  /** The ids of the newest hundred, ended ones included. */
  listedBy(parent: string): string[] {
    return this.#dispatched.latest(100, parent);
  }

  everyChildOf(parent: string): Subagent[] {
    return this.listedBy(parent).flatMap((id) => this.#core.runtime.actors.of(subagentChart, id) ?? []);
  }

  dispatch(launcher: Actor, { role, message, ...child }: Dispatch): Subagent {
    const { runtime, mail, launcher: pi } = this.#core;
    const [workspace, tab] = [launcher.about.workspace ?? "", launcher.about.tab ?? launcher.id];
    if (role) this.#roles.put(child.id, { prompt: role.prompt, tools: role.tools });
    this.#dispatched.put(child.id, child.id, launcher.id);
    mail.post({ from: senderOf(launcher), to: child.id, kind: "task", wakes: true, text: message });
    const placed = { parent: launcher.id, workspace, tab, transcript: pi.transcriptPath(child.id) };
    return runtime.create(subagentChart, child.id, { ...child, ...placed, role: role?.name ?? null });
  }

  resume(launcher: Session, { id }: Subagent, message: string | undefined): Subagent {
    const { runtime, mail } = this.#core;
    if (message) mail.checkSize(message);
    const resumed = runtime.ask(subagentChart, id, { type: "resume" });
    if (message) mail.post({ from: senderOf(launcher), to: id, kind: "task", wakes: true, text: message });
    return resumed;
  }

  /** `limits.children` may have been raised. */
  start(): void {
    const { actors, transaction } = this.#core.runtime;
    const waiting = actors.living(subagentChart).filter(({ active }) => active.has("queued"));
    for (const parent of new Set(waiting.map(({ context }) => context.parent)))
      transaction.insist(() => this.#admit(parent));
  }

  stop(signal: AbortSignal): Promise<boolean> {
    const { runtime } = this.#core;
    this.#interrupt(runtime.actors.living(subagentChart), "stop");
    return until(runtime, () => runtime.actors.living(subagentChart).length === 0, signal);
  }

  #interrupt(children: Subagent[], by: "quit" | "stop"): void {
    for (const { id } of children) this.#core.runtime.tell(subagentChart, id, { type: "interrupt", by });
  }

  /** Its own children, and those that another package started for it. */
  #withGuests(parent: string): Actor[] {
    return this.#core.runtime.actors.group(groupOf.parent(parent)).filter(({ about }) => about.position === "subagent");
  }

  #childrenChanged(parent: string): void {
    this.#core.runtime.tell(sessionChart, parent, { type: "children", count: this.#withGuests(parent).length });
    this.#admit(parent);
  }

  #admit(parent: string): void {
    const children = this.childrenOf(parent);
    const queued = children.filter(({ active }) => active.has("queued"));
    let running = children.length - queued.length;
    for (const { id } of queued.filter(({ supervision }) => takesEvents(supervision))) {
      // Asked and not told, so that a second child which ends in the same step sees this one as running.
      const facts = { running: running++, limit: this.#limit };
      if (this.#core.runtime.ask(subagentChart, id, { type: "admit", facts }).active.has("queued")) return;
    }
  }

  #sendResult(child: Subagent): void {
    const { runtime, mail } = this.#core;
    const { parent, name, outcome } = child.context;
    const text = resultText(child.context, this.#outputs.get(child.id) ?? "");
    this.#outputs.delete(child.id);
    // Whoever interrupted it knows; waking the launcher would invite it to undo that.
    mail.post({ from: senderOf(child), to: parent, kind: "result", wakes: outcome !== "interrupted", text });
    runtime.tell(sessionChart, parent, { type: "result", name, outcome: outcome ?? "failed" });
  }
}
