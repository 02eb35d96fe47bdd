import type { Core } from "../../../actors/core.ts";
import { Turns } from "../../../actors/fleet/turns.ts";
import { viewOf } from "../../../actors/runtime/actor.ts";
import type { Sessions } from "../../../actors/session/sessions.ts";
import type { Subagents } from "../../../actors/subagent/subagents.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { childKey, subagentChart } from "../../../machines/subagent/chart.ts";
import { kindOfRole } from "../../../machines/subagent/kind.ts";
import type { subagentCommands } from "../../protocol/commands/subagent.ts";
import { type DispatchSources, planDispatch, rolesAt } from "../../subagent/plan-dispatch.ts";
import type { Handlers } from "../handler.ts";
import { actorTable } from "../words.ts";
import { sessionOf } from "./session.ts";

export function subagentHandlers(
  { runtime, mail }: Core,
  { sessions, subagents }: { sessions: Sessions; subagents: Subagents },
  parts: Omit<DispatchSources, "isPromised">,
): Handlers<typeof subagentCommands> {
  const { actors } = runtime;
  const isPromised = (branch: string): boolean =>
    actors.living(subagentChart).some(({ context }) => context.worktree?.branch === branch);
  const sources = { ...parts, isPromised };
  // One at a time in a project, so that the calls of one message start in their order and never choose the same branch.
  const turns = new Turns();

  return {
    "subagent.start": {
      run({ input, caller, finish }) {
        mail.checkSize(input.task);
        const { name } = input;
        const { project } = sessionOf(actors, caller).context;
        return turns.take(project, async () => {
          const dispatch = await planDispatch(input, sessionOf(actors, caller).context.cwd, sources);
          return finish(() => {
            const launcher = sessionOf(actors, caller);
            if (launcher.ended) throw new Refusal("ended", `${launcher.about.name} is not in the net any more.`);
            const namesake = actors.holder(childKey(launcher.id, name));
            sessions.gate(launcher, { name, kind: kindOfRole(input.agent || null) }, namesake);
            return { ...viewOf(subagents.dispatch(sessionOf(actors, caller), dispatch)), worktree: dispatch.worktree };
          });
        });
      },
      text({ id, name, states, worktree }, { input }) {
        const isUnknownRole = input.agent && !actors.of(subagentChart, id)?.context.role;
        return [
          states.includes("queued") ? `${name} waits its turn, as limits.children are running` : `Started ${name}`,
          worktree ? ` on branch ${worktree.branch}. ` : ". ",
          isUnknownRole ? `There is no role ${input.agent}, so it has none. ` : "",
          "Its result will arrive as a message.",
        ].join("");
      },
    },
    "subagent.resume": {
      run({ input, caller }) {
        const launcher = sessionOf(actors, caller);
        return viewOf(subagents.resume(launcher, subagents.child(launcher, input.name), input.message));
      },
      text: ({ name }) => `Resumed ${name}. Its result will arrive as a message.`,
    },
    "subagent.interrupt": {
      run({ input, caller }) {
        const { id } = subagents.child(sessionOf(actors, caller), input.name);
        return viewOf(runtime.ask(subagentChart, id, { type: "interrupt", by: "launcher" }));
      },
      text: ({ name }) => `Interrupted ${name}. subagent_resume continues it.`,
    },
    "subagent.list": {
      async run({ caller }) {
        const launcher = sessionOf(actors, caller);
        const entries = [...(await rolesAt(launcher.context.cwd, sources)).values()];
        return {
          children: subagents.everyChildOf(launcher.id).map(viewOf),
          roles: entries.flatMap((role) =>
            "problem" in role ? [] : { name: role.name, description: role.description },
          ),
          problems: entries.flatMap((role) => ("problem" in role ? role.problem : [])),
        };
      },
      text: ({ children, roles, problems }) =>
        [
          children.length > 0 ? actorTable(children) : "You have no subagents.",
          "Roles:",
          ...roles.map(({ name, description }) => `- ${name}: ${description}`),
          ...problems,
        ].join("\n"),
    },
  };
}
