import { processKey } from "../agent.ts";
import type { Chart, ChartState } from "../chart.ts";
import { oneLine } from "../one-line.ts";
import { sessionMachine } from "./machine.ts";
import { applyChange, blockersOf, findCycle, graphs, isOpen, maxTodos, unknownIds } from "./todos.ts";
import {
  type Duty,
  duties,
  type SessionContext,
  type SessionEffect,
  type SessionEvent,
  type SessionInput,
} from "./types.ts";

export type SessionState = ChartState<SessionContext>;

export const sessionKey = (sessionId: string): string => `session:${sessionId}`;
export const mainKey = (tab: string): string => `main:${tab}`;
export const integratorKey = (project: string): string => `integrator:${project}`;

const dutyPaths = duties.map((duty) => [duty, `role.main.${duty}`] as const);

/** Null for a member. */
export const dutyOf = ({ active }: SessionState): Duty | null =>
  dutyPaths.find(([, path]) => active.has(path))?.[0] ?? null;

/** Claude Code's background commands and subagents are no actors, so the session answers for them. */
export const waitsOnBackground = ({ active, context }: SessionState): boolean =>
  context.program === "claude" && active.has("activity.present.commanding") && context.children > (context.crons ?? 0);

function explain(code: string, { context }: SessionState, event: SessionEvent): string {
  if (event.type === "promote") {
    return `this tab already has a main, ${event.facts.tabMain}. Stay a member and reach it with boss_send; only the boss can replace it, by typing /boss here.`;
  }
  if (event.type === "duty") {
    return code === "not-main"
      ? "only a main has a duty. Promote it first: boss_promote, or sb promote."
      : `${event.facts.integrator} is already this project's integrator. Hand it your branches with train_car.`;
  }
  if (event.type === "rename") return `another agent is called ${event.name}. Choose another name.`;
  if (event.type === "join") return `${context.name} is not running. Resume it in pi.`;
  if (event.type === "todo") {
    if (code === "too-many-todos") return `the list holds ${maxTodos} todos, its limit. Delete the completed ones.`;
    if (code === "todo-cycle") {
      const cycle = findCycle(applyChange(context, event.change).todos)?.join(" → ");
      return `blockedBy would make a cycle (${cycle}), so none of these could start. Drop one of the links.`;
    }
    const known = context.todos.map((todo) => todo.id).join(", ") || "none";
    return `there is no todo ${unknownIds(context, event.change).join(", ")}. Known ids: ${known}.`;
  }
  if (event.type === "dispatch" && code === "name-taken") {
    const remedy =
      event.facts.namesake === "ended" ? "continue that one with subagent_resume" : "steer that one with boss_send";
    return `you already have a subagent called ${event.name}. Choose another name, or ${remedy}.`;
  }
  if (event.type === "dispatch" && code === "todo-blocked") {
    const blockers = blockersOf(event.facts.todos, event.name).map(
      (todo) => `#${todo.id} ${oneLine(todo.subject, 60)}`,
    );
    return `the todo of ${event.name} is still blocked by ${blockers.join(", ")}. Complete that first, or change blockedBy.`;
  }
  return `plan first. Create a todo whose metadata.graph is one of ${graphs.join(", ")}, keep it open while the work runs, then dispatch again. Scouts, planners and reviewers need no plan.`;
}

export const sessionChart: Chart<SessionContext, SessionEvent, SessionEffect, SessionInput> = {
  name: "session",
  machine: sessionMachine,
  bossEvents: { demote: "Make a main a member again", interrupt: "Stop its turn, as Escape does" },
  explain,
  describe(state) {
    const { name, workspace, tab, process, transcript, todos, dutyReason } = state.context;
    const duty = dutyOf(state);
    const current = todos.find((todo) => todo.status === "in_progress") ?? todos.find(isOpen);
    const task = current?.subject ?? dutyReason;
    const position = duty ? "main" : "member";
    return { position, kind: duty, name, workspace, tab, parent: null, task, process, transcript, attention: null };
  },
  keys(state) {
    const { sessionId, process, sharesProcess, tab, project } = state.context;
    const keys = [sessionKey(sessionId)];
    if (process && !sharesProcess) keys.push(processKey(process));
    const duty = state.tags.has("ended") ? null : dutyOf(state);
    if (duty) keys.push(mainKey(tab));
    if (duty === "integrator") keys.push(integratorKey(project));
    return keys;
  },
};
