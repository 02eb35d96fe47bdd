import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { isClaude, onWorkChange } from "../../actors/fleet/workforce.ts";
import type { Session } from "../../actors/session/sessions.ts";
import type { Pulse } from "../../actors/stall/stalls.ts";
import { sessionChart, waitsOnBackground } from "../../machines/session/chart.ts";
import type { HookPayload } from "../protocol/commands/claude.ts";
import type { Net } from "../server/net.ts";

interface Signs {
  progressAt: number;
  transcriptBytes: number;
  /** Running tool calls by their ids, oldest first. */
  calls: Map<string, { name: string; since: number; asker: string | null }>;
}

/** They last as long as a subagent does, whose own hooks show its progress. */
const patientTools = new Set(["Agent", "Task"]);
const batchEnds = new Set(["PostToolBatch", "SubagentStop", "UserPromptSubmit"]);

/** From Claude Code's status file, which is not documented. Without it, nothing is known. */
async function saysIdle({ context: { transcript, process, sessionId } }: Session): Promise<boolean> {
  if (!transcript || !process) return false;
  try {
    const file = join(transcript, "..", "..", "..", "sessions", `${process.pid}.json`);
    const said = JSON.parse(await readFile(file, "utf8")) as { status?: unknown; sessionId?: unknown };
    return said.status === "idle" && said.sessionId === sessionId;
  } catch {
    return false;
  }
}

/** Claude Code answers no probe, so its pulse is taken from its hooks and its transcript. The clock stands in sleep. */
export class ClaudePulses {
  readonly #net: Net;
  readonly #signs = new Map<string, Signs>();

  constructor(net: Net) {
    this.#net = net;
    net.core.runtime.onStep(sessionChart, ({ actor }) => actor.ended && this.#signs.delete(actor.id));
    onWorkChange(net.core.runtime, (agent, working) => working && isClaude(agent) && this.restart(agent.id));
  }

  heard({ id }: Session, payload: HookPayload): void {
    const { hook_event_name: event, tool_use_id: call, tool_name: name, agent_id: asker = null } = payload;
    const signs = this.#of(id);
    signs.progressAt = performance.now();
    this.#net.fleet.stalls.progressed(id);
    if (call) signs.calls.delete(call);
    if (event === "PreToolUse" && call && name && !patientTools.has(name))
      signs.calls.set(call, { name: name.slice(0, 200), since: signs.progressAt, asker });
    if (batchEnds.has(event)) for (const [key, open] of signs.calls) if (open.asker === asker) signs.calls.delete(key);
  }

  /** Time at a dialog or under a hold is neither silence nor a tool's. */
  restart(id: string): void {
    const signs = this.#of(id);
    signs.progressAt = performance.now();
    for (const call of signs.calls.values()) call.since = signs.progressAt;
  }

  async take(id: string): Promise<Pulse> {
    const { core, fleet } = this.#net;
    const session = core.runtime.actors.of(sessionChart, id);
    const signs = this.#of(id);
    const bytes = (await stat(session?.context.transcript ?? "").catch(() => null))?.size ?? 0;
    if (bytes !== signs.transcriptBytes)
      Object.assign(signs, { transcriptBytes: bytes, progressAt: performance.now() });
    const { progressAt } = signs;
    const pulse = (): Pulse => {
      const [oldest] = signs.calls.values();
      const now = performance.now();
      return { quietMs: now - signs.progressAt, tool: oldest ? { name: oldest.name, ms: now - oldest.since } : null };
    };
    if (session && waitsOnBackground(session)) {
      const { quietMs, tool } = pulse();
      return { quietMs, tool: tool ?? { name: "background", ms: quietMs } };
    }
    // The end of its turn came while the server was down.
    if (session && (await saysIdle(session)) && signs.progressAt === progressAt && !fleet.limits.has(id)) {
      const report = { type: "report", activity: "idle", dialog: null } as const;
      core.runtime.transaction.insist(() => core.runtime.tell(sessionChart, id, report));
    }
    return pulse();
  }

  #of(id: string): Signs {
    const signs = this.#signs.get(id) ?? { progressAt: performance.now(), transcriptBytes: 0, calls: new Map() };
    this.#signs.set(id, signs);
    return signs;
  }
}
