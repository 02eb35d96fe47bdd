import { hash } from "node:crypto";
import { isClaude, isWorking } from "../../actors/fleet/workforce.ts";
import { newId } from "../../actors/runtime/new-id.ts";
import { until } from "../../actors/runtime/until.ts";
import type { Session } from "../../actors/session/sessions.ts";
import type { Slot } from "../../actors/slots/slots.ts";
import { Refusal } from "../../machines/refusal.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { slotChart } from "../../machines/slots/chart.ts";
import type { HookPayload } from "../protocol/commands/claude.ts";
import { heavyPatternOf, removesWorktree } from "../protocol/shell-words.ts";
import { vetRemoval } from "../reaper/vet-removal.ts";
import type { Net } from "../server/net.ts";

const slotPrefix = "slot-claude";
/** Each of Claude Code's own subagents runs its commands beside the others. */
const slotsOfAsker = ({ agent_id: agent }: Partial<HookPayload>): string =>
  `${slotPrefix}-${hash("sha256", agent ?? "").slice(0, 6)}`;

const commandOf = ({ tool_name: tool, tool_input: input }: HookPayload): string =>
  tool === "Bash" && typeof input?.command === "string" ? input.command : "";

export const stoppedWords = "sb: the boss stopped this turn.";

/** Claude Code waits for its hooks. That is where it is held: before a model request, and before a tool call. */
export class ClaudeGate {
  readonly #net: Net;

  constructor(net: Net) {
    this.#net = net;
    // A dialog can stay open for hours, and a turn's end may be all that is heard of a call's.
    net.core.runtime.onStep(sessionChart, ({ actor }) => {
      if (!isClaude(actor) || isWorking(actor)) return;
      const { id, ended, active, context } = actor;
      const subagentsWorkOn = !ended && context.children > 0 && !active.has("activity.present.interrupted");
      this.#release(id, subagentsWorkOn ? slotsOfAsker({}) : slotPrefix);
    });
  }

  /** Books what the session has spent, so that a budget which is used up holds this very request. */
  async beforeRequest(session: Session, payload: HookPayload): Promise<"held" | "stopped" | "free"> {
    this.toolEnded(session, payload);
    await this.#net.fleet.spend.readFrom(session);
    if (this.#isStopped(session.id)) return "stopped";
    return this.#isHeld(session, payload) ? "held" : "free";
  }

  /**
   * A heavy command is not wrapped in `sb slot`, as a pi's is: the user's permission rules would no longer fit it.
   * The session itself holds the slot, from this hook until the next.
   */
  async beforeTool(session: Session, payload: HookPayload): Promise<"held" | "free"> {
    const { core, fleet } = this.#net;
    const { id, context } = session;
    const command = commandOf(payload);
    const label = command && heavyPatternOf(command, await fleet.outfit.heavyIn(context.cwd));
    if (!label) this.toolEnded(session, payload);
    else if (this.#slots(id, slotsOfAsker(payload)).length === 0) {
      const { name: by, workspace, process: holder } = context;
      const slot = { label, actor: id, by, workspace, holder };
      core.runtime.transaction.atomically(() => fleet.slots.request(newId(slotsOfAsker(payload)), slot));
    }
    return this.#isHeld(session, payload) ? "held" : "free";
  }

  /** Why this call must not run. */
  async objectionTo({ id, context }: Session, payload: HookPayload): Promise<string | null> {
    const { core, fleet } = this.#net;
    if (this.#isStopped(id)) return stoppedWords;
    const command = commandOf(payload);
    if (!removesWorktree(command)) return null;
    const asker = { id, cwd: payload.cwd ?? context.cwd };
    return vetRemoval({ actors: core.runtime.actors, procs: fleet.procs }, command, asker).then(
      () => null,
      (error: unknown) => (error instanceof Refusal ? `sb: ${error.message}` : null),
    );
  }

  toolEnded({ id }: Session, payload: HookPayload): void {
    this.#release(id, slotsOfAsker(payload));
  }

  async opened(session: Session, payload: HookPayload, signal: AbortSignal): Promise<void> {
    const { runtime } = this.#net.core;
    await until(runtime, () => !this.#isHeld(session, payload), signal);
    if (!signal.aborted) return;
    runtime.transaction.insist(() => {
      this.toolEnded(session, payload);
      // When Escape takes a held prompt back, Claude Code ends its hook, and fires no other.
      if (payload.hook_event_name === "UserPromptSubmit")
        runtime.tell(sessionChart, session.id, { type: "promptTakenBack", prompt: payload.prompt_id ?? null });
    });
  }

  #isStopped(id: string): boolean {
    return this.#net.core.runtime.actors.of(sessionChart, id)?.context.turn?.isStopped === true;
  }

  #isHeld({ id }: Session, payload: HookPayload): boolean {
    if (this.#isStopped(id)) return false;
    const hold = this.#net.fleet.holds.of(id);
    if (payload.hook_event_name !== "PreToolUse") return hold !== null;
    return hold?.tools || this.#slots(id, slotsOfAsker(payload)).some(({ active }) => active.has("waiting"));
  }

  #slots(session: string, prefix: string): Slot[] {
    return this.#net.fleet.slots.of(session).filter(({ id }) => id.startsWith(prefix));
  }

  #release(session: string, prefix: string): void {
    for (const { id } of this.#slots(session, prefix)) this.#net.core.runtime.tell(slotChart, id, { type: "release" });
  }
}
