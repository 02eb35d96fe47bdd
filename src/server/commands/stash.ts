import type { Absentee, Return } from "../../../actors/hosts/absentees.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import { folderOf, workspaceName, workspacesNamed } from "../../../machines/hosts/workspace.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { sessionChart } from "../../../machines/session/chart.ts";
import { slowHost } from "../../hosts/own-workspace.ts";
import type { Absent, Returned, stashCommands } from "../../protocol/commands/stash.ts";
import { withoutIdentity } from "../../protocol/environment.ts";
import { age } from "../../protocol/glance.ts";
import { shellQuote } from "../../protocol/shell-quote.ts";
import type { Call, Caller, Handlers } from "../handler.ts";
import type { Net } from "../net.ts";
import { table } from "../words.ts";
import { closeWorkspace, namesOf } from "./opening.ts";

const absentOf = ({ id, about, context, since }: Absentee["session"]): Absent => ({
  id,
  name: about.name,
  role: about.kind ?? "member",
  workspace: context.workspace,
  since,
});

function returnedOf(outcome: Return): Returned {
  const absent = absentOf(outcome.session);
  if ("failure" in outcome) return { ...absent, state: "failed", reason: outcome.failure };
  const { id, active, about, context } = outcome.opening;
  if (about.attention)
    return { ...absent, state: "asking", reason: `is its folder trusted? See sb queue, or: sb actor send ${id} trust` };
  return { ...absent, state: active.has("ended.failed") ? "failed" : "back", reason: context.failure };
}

const rowOf = ({ name, role, workspace }: Absent): string[] => [name, role, workspaceName(workspace)];
const hasFailed = ({ state }: Returned): boolean => state === "failed";

function returnedText(list: Returned[], advice: string): string {
  const rows = list.map((one) => [...rowOf(one), one.state === "left" ? "not back yet" : one.state, one.reason ?? ""]);
  return list.some(hasFailed) ? `${table(rows)}\n${advice}` : table(rows);
}

const restoreAdvice = "Try again when that is put right. If a host is gone for good, add --headless.";
const popAdvice = `${restoreAdvice} To give up: sb stash drop <workspace>`;

/** The stashed workspaces that a name fits, oldest first. Without a name, the one that the caller most likely means. */
function stashesMeant(stashed: string[], wanted: string | undefined, caller: Caller): string[] {
  if (stashed.length === 0) throw new Refusal("empty", "nothing is stashed.");
  if (wanted) {
    const named = workspacesNamed(stashed, wanted);
    if (named.length > 0) return named;
    throw new Refusal("empty", `${wanted} is not stashed. These are: ${stashed.map(workspaceName).join(", ")}.`);
  }
  if (caller.isWorkspaceGuessed && stashed.length > 1) throw slowHost();
  const here = caller.workspace ?? "";
  const near = stashed.filter((id) => folderOf(id) === folderOf(here));
  return stashed.includes(here) ? [here] : near.length > 0 ? near : stashed;
}

export function stashHandlers(net: Net): Handlers<typeof stashCommands> {
  async function bringBack(
    absentees: Absentee[],
    { input, caller }: Call<{ headless?: boolean | undefined }>,
    advice: string,
  ): Promise<Returned[]> {
    // These keep no receipt, and so pass for looks.
    net.dispatcher.beforeChange(caller);
    const options = {
      headless: input.headless ?? false,
      environment: caller.door === "socket" ? withoutIdentity(caller.env) : net.core.environments.of(),
    };
    const returned = (await net.hosts.absentees.bringBack(absentees, options)).map(returnedOf);
    if (returned.length === 0 || !returned.every(hasFailed)) return returned;
    throw new Refusal("open-failed", `nothing came back.\n${returnedText(returned, advice)}`);
  }

  /** Of several that fit, the sessions are those of the one that was stashed last. */
  function stashOf(wanted: string | undefined, caller: Caller): { fitting: string[]; stashed: Absentee[] } {
    const every = net.hosts.absentees.stashed();
    const newestFirst = new Set(every.map(({ session }) => session.context.workspace).reverse());
    const fitting = stashesMeant([...newestFirst].reverse(), wanted, caller);
    return { fitting, stashed: every.filter(({ session }) => session.context.workspace === fitting.at(-1)) };
  }

  /** Herdr resumes the pis that it knows of, and two pis must not share a session file. */
  async function isLeftToHost({ session: { context } }: Absentee): Promise<boolean> {
    const layout = context.pane && (await net.hosts.servers.look(context.pane.host));
    return layout?.panes.some(({ resumes }) => resumes !== null && resumes === context.transcript) ?? false;
  }

  function lostOnes({ input, caller }: Call<{ who?: string[] | undefined; all?: boolean | undefined }>): Absentee[][] {
    const { runtime, presence } = net.core;
    // Right after a start, the dead have not been looked for yet.
    for (const { id } of runtime.actors.living(sessionChart)) if (!presence.isConnected(id)) presence.check(id);
    const { latest, earlier } = net.hosts.absentees.lost();
    const every = [...earlier, ...latest];
    if (!input.who) return input.all ? [every, []] : [latest, earlier];
    const named = input.who.map((who) => {
      const lost = every.findLast(({ session }) => session.id === who || session.about.name === who);
      if (lost) return lost;
      const { name } = findActor(runtime.actors, who, caller.actor).about;
      throw new Refusal("not-lost", `${name} is not a session that was lost. See: sb restore --all --dry-run`);
    });
    return [[...new Set(named)], []];
  }

  return {
    stash: {
      run: (call) => closeWorkspace(net, call, true),
      text: (closed, { input: { workspace } }) =>
        `Stashed ${namesOf(closed)}. To bring them back: sb pop${workspace ? ` ${shellQuote(workspace)}` : ""}`,
    },
    "stash.list": {
      run: () => net.hosts.absentees.stashed().map(({ session }) => absentOf(session)),
      text: (list) => table(list.map((one) => [...rowOf(one), `${age(one.since)} ago`])) || "Nothing is stashed.",
    },
    "stash.drop": {
      run({ input, caller }) {
        const { stashed, fitting } = stashOf(input.workspace, caller);
        if (fitting.length > 1) throw new Refusal("ambiguous", `several are stashed. Name one:\n${fitting.join("\n")}`);
        net.hosts.absentees.drop(stashed);
        return stashed.map(({ session }) => absentOf(session));
      },
      text: (dropped) => `Dropped ${namesOf(dropped)} from the stash.`,
    },
    pop: {
      async run(call) {
        const { input, caller } = call;
        const { fitting, stashed } = stashOf(input.workspace, caller);
        const returned = await bringBack(stashed, call, popAdvice);
        if (!input.headless) await net.hosts.paneLauncher.reopenCommands(fitting.at(-1) ?? "");
        return returned;
      },
      text: (returned) => returnedText(returned, popAdvice),
    },
    restore: {
      async run(call) {
        const { dryRun, who } = call.input;
        const [chosen = [], earlier = []] = lostOnes(call);
        const isLeft = await Promise.all(chosen.map(async (one) => dryRun || (!who && (await isLeftToHost(one)))));
        const reason = dryRun ? null : "Herdr resumes it once you attach. If it does not, name it to sb restore";
        const left = chosen
          .filter((_, index) => isLeft[index])
          .map(({ session }): Returned => ({ ...absentOf(session), state: "left", reason }));
        const returned = await bringBack(
          chosen.filter((_, index) => !isLeft[index]),
          call,
          restoreAdvice,
        );
        return { sessions: [...returned, ...left], earlier: earlier.map(({ session }) => absentOf(session)) };
      },
      text: ({ sessions, earlier }) =>
        [
          returnedText(sessions, restoreAdvice) || "Nothing is missing from the latest loss.",
          ...(earlier.length > 0 ? [`Lost earlier: ${namesOf(earlier.slice(-20))}. Name them, or add --all.`] : []),
        ].join("\n"),
    },
  };
}
