import { basename } from "node:path";
import type { Session } from "../../actors/session/sessions.ts";
import type { ProcessId } from "../../machines/chart.ts";
import { plainName } from "../../machines/hosts/plain-name.ts";
import { sessionChart, sessionKey } from "../../machines/session/chart.ts";
import { platform } from "../procs/platform.ts";
import { ancestorsOf } from "../procs/processes.ts";
import type { HookPayload } from "../protocol/commands/claude.ts";
import { withoutIdentity } from "../protocol/environment.ts";
import type { Caller } from "../server/handler.ts";
import type { Net } from "../server/net.ts";

const programOf = ({ pid }: ProcessId): string => platform.factsOf(pid)?.name ?? "";

/**
 * The process behind a hook. Everything below a session's own process acts as that agent, so one that is not
 * known to be Claude Code (a payload piped in by hand) counts as shared, and only shows when the session dies.
 */
function processOf({ pid, env }: Caller, sessionId: string): { process: ProcessId | null; sharesProcess: boolean } {
  const ancestors = pid ? [...ancestorsOf(pid)] : [];
  const named = env.CLAUDE_CODE_SESSION_ID === sessionId && ancestors.find((it) => it.pid === Number(env.CLAUDE_PID));
  if (named) return { process: named, sharesProcess: false };
  const parent = ancestors.find((ancestor) => !/^-?((ba|da|z|k|fi)?sh|env|timeout)$/.test(programOf(ancestor))) ?? null;
  const isClaude = parent && env.CLAUDE_PROJECT_DIR && /^(claude|\d+\.\d+\.\d+$)/.test(programOf(parent));
  return { process: parent, sharesProcess: !isClaude };
}

/** Claude Code takes a conversation's file along into another project's folder, as when it enters a worktree. */
const isSameFile = ({ context }: Session, transcript: string | null): boolean =>
  basename(transcript ?? "") === basename(context.transcript ?? "");

/** Finds the session that a hook speaks for, and admits it to the net if it is new there. */
export class Admission {
  readonly #net: Net;

  constructor(net: Net) {
    this.#net = net;
  }

  /** The session, if it is in the net and the caller is its own hook or, with the Agent SDK, its own connection. */
  known(caller: Caller, { session_id: sessionId }: HookPayload): Session | undefined {
    const { runtime, presence } = this.#net.core;
    const own = runtime.actors.of(sessionChart, caller.actor?.id);
    if (own?.context.program === "claude" && presence.isConnected(own.id) && own.context.process?.pid === caller.pid)
      return own;
    const session = runtime.actors.of(sessionChart, runtime.actors.holder(sessionKey(sessionId))?.id);
    const { process, program } = session?.context ?? {};
    if (program !== "claude" || !process || !caller.pid) return undefined;
    const isBelow = ancestorsOf(caller.pid).some(({ pid, start }) => pid === process.pid && start === process.start);
    return isBelow ? session : undefined;
  }

  /** An ended session is one that has left the net. */
  async admit(caller: Caller, payload: HookPayload): Promise<Session> {
    const { core, hosts, sessions } = this.#net;
    const { session_id: sessionId, transcript_path: transcript = null, source } = payload;
    const known = this.known(caller, payload);
    if (known && core.presence.isConnected(known.id)) return this.#withTranscript(known, transcript);
    const isStart = payload.hook_event_name === "SessionStart";
    if (known && !isStart) return isSameFile(known, transcript) ? this.#withTranscript(known, transcript) : known;
    const cwd = known?.context.cwd ?? payload.cwd ?? caller.cwd ?? "/";
    const running = processOf(caller, sessionId);
    const { place } = await hosts.placement.locate({
      cwd,
      env: caller.env,
      pid: running.process?.pid ?? caller.pid ?? 0,
    });
    return core.runtime.transaction.atomically(() => {
      const own = { sessionId, transcript, cwd, name: plainName(basename(cwd), "claude") };
      const session = sessions.join({
        ...place,
        ...running,
        ...own,
        program: "claude",
        newConversation: source === "clear",
      });
      core.environments.remember(place.workspace, withoutIdentity(caller.env));
      return session;
    });
  }

  /** A program on the Agent SDK connects before its conversation has a file. */
  #withTranscript(session: Session, transcript: string | null): Session {
    if (!transcript || transcript === session.context.transcript) return session;
    const { sessionId, cwd, workspace, project, tab, pane, process, sharesProcess, name, program } = session.context;
    const binding = { sessionId, cwd, workspace, project, tab, pane, process, sharesProcess, transcript };
    return this.#net.sessions.join({ ...binding, name, program, newConversation: false });
  }
}
