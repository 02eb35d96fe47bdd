import type * as z from "zod";
import type { Core } from "../../../actors/core.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import { viewOf } from "../../../actors/runtime/actor.ts";
import { groupOf, type Registry } from "../../../actors/runtime/registry.ts";
import type { Session, Sessions } from "../../../actors/session/sessions.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { sessionChart } from "../../../machines/session/chart.ts";
import { graphOf, graphs, type Todo, type TodoChange } from "../../../machines/session/todos.ts";
import type { sessionCommands } from "../../protocol/commands/session.ts";
import type { Call, Caller, Handlers } from "../handler.ts";
import { actorTable, positionWords } from "../words.ts";

type TodoInput = z.output<(typeof sessionCommands)["session.todo"]["input"]>;

const neighboursShown = 50;

/** The session that a command is about: the caller's own or, for the boss, the one named. */
export function sessionOf(actors: Registry, caller: Caller, who?: string): Session {
  const actor = who ? findActor(actors, who, caller.actor) : caller.actor;
  if (!actor)
    throw new Refusal("usage", "name the session (see --help, and sb actor ls), or type this as /boss in its pi.");
  if (caller.role !== "boss" && actor.id !== caller.actor?.id)
    throw new Refusal("forbidden", "only the boss can do that to another session.");
  const session = actors.of(sessionChart, actor.id);
  if (!session)
    throw new Refusal("no-session", `${actor.about.name} is a ${actor.about.position}, not a member or main.`);
  return session;
}

function todoChange({ action, id, ...given }: TodoInput): TodoChange | null {
  const fields = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
  if (action === "list") return null;
  if (action === "clear") return { action };
  if (action === "create") {
    if (!given.subject) throw new Refusal("usage", "create needs a subject.");
    return { action, fields: { ...fields, subject: given.subject } };
  }
  if (id === undefined) throw new Refusal("usage", `${action} needs an id.`);
  if (action === "get") return null;
  return action === "update" ? { action, id, fields } : { action, id };
}

function todoLine(todo: Todo): string {
  const { id, status, subject, owner, blockedBy, metadata } = todo;
  const graph = graphOf(todo) ?? (metadata.graph ? `unknown, use one of ${graphs.join(", ")}` : null);
  const notes = [
    graph && `graph ${graph}`,
    owner && `owner ${owner}`,
    blockedBy.length > 0 && `blocked by ${blockedBy.join(", ")}`,
  ];
  return [`#${id} [${status}] ${subject}`, ...notes.filter(Boolean)].join("; ");
}

function todoText(tasks: Todo[], { action, id }: TodoInput): string {
  if (action === "list" || action === "clear") return tasks.map(todoLine).join("\n") || "No todos.";
  const todo = action === "create" ? tasks.at(-1) : tasks.find((task) => task.id === id);
  if (!todo) return action === "delete" ? `Deleted #${id}.` : `There is no todo ${id}.`;
  return action === "get"
    ? [todoLine(todo), todo.description ?? "", JSON.stringify(todo.metadata)].join("\n")
    : todoLine(todo);
}

export function sessionHandlers({ runtime: { actors } }: Core, sessions: Sessions): Handlers<typeof sessionCommands> {
  const named = ({ input, caller }: Call<{ who?: string | undefined }>): Session =>
    sessionOf(actors, caller, input.who);
  function present(call: Call<{ who?: string | undefined }>): Session {
    const session = named(call);
    if (session.ended)
      throw new Refusal("ended", `${session.about.name} is not in the net. Resume it, or type /boss join there.`);
    return session;
  }

  return {
    "session.promote": {
      run: (call) => viewOf(sessions.promote(present(call), call.caller.role === "boss" ? "boss" : "tool")),
      text: ({ name }) => `${name} is this tab's main.`,
    },
    "session.status": {
      run({ caller }) {
        const self = sessionOf(actors, caller);
        const others = actors
          .group(groupOf.workspace(self.context.workspace))
          .filter(({ id, about }) => id !== self.id && about.position);
        return { self: viewOf(self), others: others.slice(0, neighboursShown).map(viewOf) };
      },
      text: ({ self, others }) =>
        `You are ${self.name}, ${positionWords(self)} in ${self.workspace}.\n${others.length > 0 ? actorTable(others) : "Nobody else is here."}`,
    },
    "session.rename": {
      run: (call) => viewOf(sessions.rename(present(call), call.input.name)),
      text: (view) => `Renamed to ${view.name}, ${positionWords(view)}.`,
    },
    "session.duty": {
      run: (call) => viewOf(sessions.setDuty(present(call), call.input.duty, call.input.reason)),
      text: ({ name, kind }) => `The duty of ${name} is now ${kind}.`,
    },
    "session.todo": {
      run({ input, caller }) {
        const session = sessionOf(actors, caller);
        const change = todoChange(input);
        return { tasks: (change ? sessions.ask(session.id, { type: "todo", change }) : session).context.todos };
      },
      text: ({ tasks }, { input }) => todoText(tasks, input),
    },
    "session.leave": {
      run: (call) => viewOf(sessions.ask(present(call).id, { type: "leave" })),
      text: ({ name }) => `${name} has left the net. /boss join brings it back.`,
    },
    "session.join": {
      run: (call) => viewOf(sessions.ask(named(call).id, { type: "join" })),
      text: ({ name }) => `${name} is in the net.`,
    },
    "session.quit": {
      run({ input, caller }) {
        sessions.ask(sessionOf(actors, caller).id, { type: input.switched ? "switched" : "quit" });
        return null;
      },
    },
  };
}
