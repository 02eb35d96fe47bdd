import type { ClaudeCourier } from "../../actors/claude/courier.ts";
import type { Session } from "../../actors/session/sessions.ts";
import type { Activity } from "../../machines/agent.ts";
import type { Decision } from "../../machines/claude/tool-request.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import type { HookPayload, HookReply } from "../protocol/commands/claude.ts";
import { limitIn } from "../protocol/usage-limit.ts";
import type { Caller } from "../server/handler.ts";
import type { Net } from "../server/net.ts";
import { type ClaudeGate, stoppedWords } from "./gate.ts";
import type { ClaudePulses } from "./pulses.ts";
import { asksTheUser, type ClaudeRequests } from "./requests.ts";

export interface ClaudeServices {
  requests: ClaudeRequests;
  courier: ClaudeCourier;
  gate: ClaudeGate;
  pulses: ClaudePulses;
}

interface HookCall {
  session: Session;
  payload: HookPayload;
  ticket: string;
  caller: Caller;
  signal: AbortSignal;
}

type OnEvent = (call: HookCall) => Promise<HookReply | undefined> | HookReply | undefined;

const dialogKinds = new Map<unknown, "permission" | "question">([
  ["permission_prompt", "permission"],
  ["elicitation_dialog", "question"],
]);

const held: HookReply = { output: null, held: true };

const introduction = (name: string): string =>
  `You are ${JSON.stringify(name)}, one of several coding agents in a Straw Boss net; the user is the boss. Text framed by [sb …] comes from the sender that its header names; "from the boss" is the user's own message, sent from their queue. From your shell: sb send <name> <text>, sb claim <paths>, sb train add <branch>, sb actor ls.`;

const output = ({ hook_event_name: hookEventName }: HookPayload, fields: object): HookReply["output"] => ({
  hookSpecificOutput: { hookEventName, ...fields },
});

const asPreToolUse = (decision: Decision): object =>
  decision.behavior === "allow"
    ? { permissionDecision: "allow", updatedInput: decision.updatedInput }
    : { permissionDecision: "deny", permissionDecisionReason: decision.message };

function backgroundWork({ background_tasks: tasks, session_crons }: HookPayload): { count: number; crons: number } {
  const unfinished = (tasks ?? []).filter(({ status }) => !["completed", "failed", "killed"].includes(status ?? ""));
  const crons = session_crons?.length ?? 0;
  return { count: unfinished.length + crons, crons };
}

/** What each of Claude Code's hook events means for its session, by the event's name. */
export function claudeEvents(net: Net, { requests, courier, gate }: ClaudeServices): Map<string, OnEvent> {
  const { runtime } = net.core;

  function report({ id }: Session, activity: Activity): void {
    const dialog = requests.dialogOf(id);
    if (runtime.actors.get(id)?.active.has(`activity.present.${dialog ? "waiting" : activity}`)) return;
    runtime.tell(sessionChart, id, { type: "report", activity, dialog });
  }

  function endTurn({ session, payload }: HookCall, activity: Activity): void {
    requests.turnEnded(session.id, payload);
    report(session, activity);
  }

  async function rest(call: HookCall, activity: "idle" | "failed", words: string): Promise<undefined> {
    const { id, context } = call.session;
    const { count, crons } = backgroundWork(call.payload);
    // The same words again are a repeated signal. Other words ended a turn, even if its start was missed.
    const isRepeat = net.queue.items.of(id).some((item) => net.queue.items.request(item.id).text === words);
    if (words && !isRepeat) report(call.session, "working");
    if (count !== context.children || crons !== (context.crons ?? 0))
      runtime.tell(sessionChart, id, { type: "children", count, crons });
    endTurn(call, activity);
    void net.fleet.spend.readFrom(call.session);
    await net.queue.resting.raise(id, words || undefined);
  }

  function withMail({ session, payload }: HookCall, midTurn: boolean): HookReply | undefined {
    const { text, ids } = courier.forContext(session.id, { midTurn });
    return text ? { output: output(payload, { additionalContext: text }), messages: ids } : undefined;
  }

  /** Undefined lets the model request go. */
  async function gateRequest(call: HookCall): Promise<HookReply | undefined> {
    const { session, payload } = call;
    const verdict = await gate.beforeRequest(session, payload);
    if (verdict !== "stopped") return verdict === "held" ? held : undefined;
    if (!payload.agent_id) runtime.transaction.atomically(() => endTurn(call, "interrupted"));
    return { output: { continue: false, stopReason: stoppedWords } };
  }

  async function decide(call: HookCall, shape: (decision: Decision) => object): Promise<HookReply> {
    const { session, payload, ticket, signal } = call;
    const decision = await requests.ask(session.id, payload, ticket, signal);
    return { output: decision && output(payload, shape(decision)) };
  }

  const toolRan: OnEvent = (call) => {
    requests.toolRan(call.session.id, call.payload);
    if (call.payload.tool_name === "Bash") gate.toolEnded(call.session, call.payload);
    if (call.payload.agent_id) return undefined;
    report(call.session, "working");
    return withMail(call, true);
  };

  const subagentEnded: OnEvent = ({ session, payload }) => {
    if (!payload.agent_id) return undefined;
    requests.turnEnded(session.id, payload);
    gate.toolEnded(session, payload);
    void net.fleet.spend.readFrom(session);
    return undefined;
  };

  const events: Record<string, OnEvent> = {
    SessionStart(call) {
      const { session, payload } = call;
      if (payload.source !== "compact") {
        if (session.context.children > 0) runtime.tell(sessionChart, session.id, { type: "children", count: 0 });
        endTurn(call, "fresh");
      }
      if (payload.source === "fork" && payload.transcript_path) net.fleet.spend.forked(payload.transcript_path);
      const additionalContext = introduction(session.context.name);
      return { output: output(payload, { additionalContext }), token: net.tokens.issue(session.id) };
    },
    async UserPromptSubmit(call) {
      const { session, payload } = call;
      courier.sawPrompt(session.id, payload.prompt ?? "");
      runtime.tell(sessionChart, session.id, { type: "prompt", prompt: payload.prompt_id ?? null });
      endTurn(call, "working");
      net.fleet.limits.prompted(session.id);
      return (await gateRequest(call)) ?? withMail(call, false);
    },
    PermissionRequest(call) {
      gate.toolEnded(call.session, call.payload);
      return decide(call, (decision) => ({ decision }));
    },
    async PreToolUse(call) {
      const { session, payload, caller } = call;
      if (asksTheUser(payload)) return decide(call, asPreToolUse);
      if (!payload.agent_id) net.fleet.limits.answered(session.id);
      if ((await gate.beforeTool(session, payload)) === "held") return held;
      const message = await gate.objectionTo(session, payload);
      if (message) return { output: output(payload, asPreToolUse({ behavior: "deny", message })) };
      const file = payload.tool_input?.file_path ?? payload.tool_input?.notebook_path;
      if (typeof file === "string" && /Write|Edit/.test(payload.tool_name ?? ""))
        await net.claims.writing({ ...caller, actor: session, workspace: session.about.workspace }, file);
      return undefined;
    },
    PostToolUse: toolRan,
    PostToolUseFailure: toolRan,
    PostToolBatch: gateRequest,
    SubagentStop: subagentEnded,
    Notification({ session, payload, ticket }) {
      const kind = dialogKinds.get(payload.notification_type);
      if (kind) requests.pointToPane(session.id, payload, kind, ticket);
      return undefined;
    },
    Stop(call) {
      net.fleet.limits.answered(call.session.id);
      return rest(call, "idle", call.payload.last_assistant_message ?? "");
    },
    StopFailure(call) {
      // Claude Code tells the session itself, which goes on.
      if (call.payload.agent_id) return subagentEnded(call);
      const { error, error_details: details, last_assistant_message: words } = call.payload;
      const cause = [error, details ?? words].filter((part) => typeof part === "string").join(": ");
      const limit = error === "rate_limit" && limitIn(`${cause} ${words}`);
      if (!limit) return rest(call, "failed", cause);
      // Like a pi it counts as working meanwhile, so it calls nobody and the computer stays awake.
      endTurn(call, "working");
      return void net.fleet.limits.hit(call.session, { provider: "Claude Code", ...limit });
    },
    Interrupt: (call) => void endTurn(call, "interrupted"),
    SessionEnd({ session, payload }) {
      // The same process starts another conversation at once, and the actor goes on with that.
      const goesOn = !session.context.sharesProcess && (payload.reason === "clear" || payload.reason === "resume");
      if (!goesOn) runtime.tell(sessionChart, session.id, { type: "quit" });
      return undefined;
    },
  };
  return new Map(Object.entries(events));
}
