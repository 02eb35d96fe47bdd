import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { Refusal, reasonOf } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";

interface ChildDetails {
  status?: string;
  name?: string;
  agent?: string;
  task?: string;
  sessionFile?: string;
  sessionPath?: string;
}

const gateRefusals = new Set(["plan-first", "todo-blocked"]);
const gateMs = 3000;

function tasksIn(details: unknown): unknown[] | undefined {
  const tasks = (details as { tasks?: unknown } | undefined)?.tasks;
  return Array.isArray(tasks) ? tasks : undefined;
}

const storedTasks = (entry: SessionEntry): unknown[] | undefined =>
  entry.type === "message" && entry.message.role === "toolResult" && entry.message.toolName === "todo"
    ? tasksIn(entry.message.details)
    : undefined;

/** Reports the list of another package's `todo` tool. Returns what to await before a dispatch is gated. */
function followTodos(membership: Membership): () => Promise<unknown> {
  const { pi, context } = membership;
  const fromBranch = (): unknown[] =>
    storedTasks(context.sessionManager.getBranch().findLast(storedTasks) ?? ({} as SessionEntry)) ?? [];
  let tasks = fromBranch();
  /** pi vets all calls of a message before it runs any, so these count for a dispatch behind them. */
  const pending = new Map<string, unknown>();
  const list = (): { tasks: unknown[]; pending: unknown[] } => ({ tasks, pending: [...pending.values()] });
  const report = (): void => {
    if (isSession(membership)) membership.tell("neighbour.todos", list);
  };
  membership.on("welcome", report);
  membership.untilEnd(
    pi.on(
      "tool_call",
      ({ toolName, toolCallId, input }) => void (toolName === "todo" && pending.set(toolCallId, input)),
    ),
    pi.on("tool_execution_end", ({ toolCallId, result }) => {
      if (!pending.delete(toolCallId)) return;
      tasks = tasksIn(result?.details) ?? tasks;
      report();
    }),
    pi.on("session_tree", () => {
      tasks = fromBranch();
      report();
    }),
  );
  return () => membership.call("neighbour.todos", list(), { signal: AbortSignal.timeout(gateMs) });
}

const isSession = ({ profile }: Membership): boolean => profile.position === "member" || profile.position === "main";

/** Tells the server of the children that another package's `subagent` tool starts. */
function followChildren(membership: Membership): void {
  const { pi } = membership;
  const send = (command: string, input: object): void => void membership.call(command, input).catch(() => {});
  membership.untilEnd(
    pi.on("tool_result", ({ toolName, details }) => {
      if (toolName !== "subagent" && toolName !== "subagent_resume") return;
      const { status, name = "", agent, task, sessionFile, sessionPath } = (details ?? {}) as ChildDetails;
      const transcript = sessionFile ?? sessionPath;
      if (status === "started" && transcript)
        send("neighbour.launched", { name, agent, task: task?.slice(0, 1000), transcript });
    }),
    pi.on("message_end", ({ message }) => {
      const isResult = message.role === "custom" && message.customType === "subagent_result";
      const transcript = isResult && (message.details as ChildDetails | undefined)?.sessionFile;
      if (transcript) send("neighbour.finished", { transcript });
    }),
  );
}

/** Ours are known by where the `/boss` command comes from. */
function foreignToolsOf({ pi }: Membership): Set<string> {
  const own = pi
    .getCommands()
    .filter(({ name }) => /^boss(:\d+)?$/.test(name))
    .map(({ sourceInfo }) => sourceInfo.path);
  return new Set(pi.getAllTools().flatMap(({ name, sourceInfo }) => (own.includes(sourceInfo.path) ? [] : name)));
}

/** Where other packages have registered `todo` or `subagent`, theirs serve, and promotion and the gate still apply. */
export function serveNeighbours(membership: Membership): void {
  const { pi, context } = membership;
  const foreignTools = foreignToolsOf(membership);
  const hasForeignSubagent = foreignTools.has("subagent");
  const sendTodos = foreignTools.has("todo") ? followTodos(membership) : undefined;
  if (hasForeignSubagent) followChildren(membership);
  if (!hasForeignSubagent && !sendTodos) return;
  membership.untilEnd(
    pi.on("tool_call", async ({ toolName, input }) => {
      if (toolName !== "subagent" || !isSession(membership)) return undefined;
      const { name = "", agent } = input as ChildDetails;
      try {
        await sendTodos?.();
        if (hasForeignSubagent)
          await membership.call("neighbour.gate", { name, agent }, { signal: AbortSignal.timeout(gateMs) });
      } catch (error) {
        if (error instanceof Refusal && gateRefusals.has(error.code))
          return { block: true, reason: `sb: ${error.message}` };
        if (hasForeignSubagent)
          context.ui.notify(`sb: this subagent starts without the plan gate: ${reasonOf(error)}`, "warning");
      }
      return undefined;
    }),
  );
}
