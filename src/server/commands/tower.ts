import type { Core } from "../../../actors/core.ts";
import { maySee } from "../../../actors/link/in-project.ts";
import { type Actor, viewOf } from "../../../actors/runtime/actor.ts";
import { groupOf } from "../../../actors/runtime/registry.ts";
import { scrub } from "../../../machines/claims/scrub.ts";
import { workspaceName } from "../../../machines/hosts/workspace.ts";
import { oneLine } from "../../../machines/one-line.ts";
import type { ListedAgent, towerCommands } from "../../protocol/commands/tower.ts";
import type { TowerServices } from "../../tower/services.ts";
import type { Caller, Handlers } from "../handler.ts";
import { positionWords, stateWords } from "../words.ts";

type CheckShared = (message: string, caller: Caller) => Promise<{ named: string[]; clashes: string[] }>;
type Served = "tower.call" | "tower.list" | "tower.send" | "tower.reply" | "tower.done";

const agentsShown = 20;

function listed(agent: Actor, shown: (task: string) => string): ListedAgent {
  const view = viewOf(agent);
  const task = view.task && oneLine(shown(view.task), 80);
  return { name: view.name, role: positionWords(view), state: stateWords(view), task };
}

const agentLine = ({ name, role, state, task }: ListedAgent): string =>
  `  ${name}, ${role}, ${state}${task ? `: ${JSON.stringify(task)}` : ""}`;

export function towerHandlers(
  { runtime: { actors }, mail }: Core,
  { towers, runs, exchange }: TowerServices,
  checkShared: CheckShared,
): Handlers<Pick<typeof towerCommands, Served>> {
  return {
    "tower.call": {
      async run({ input: { message, why, reply = false, workspace }, caller, finish }) {
        mail.checkSize(message);
        const { named, clashes } = await (why === "shared" ? checkShared(message, caller) : { named: [], clashes: [] });
        const claims = clashes.length > 0 ? "clash" : named.length > 0 ? "clear" : "unknown";
        const finding = { clash: clashes.join(" "), clear: `Nobody else holds ${named.join(", ")}.`, unknown: null }[
          claims
        ];
        return finish(() => {
          const tower = towers.open(workspace ? towers.workspaceNamed(workspace) : (caller.workspace ?? ""));
          const notes = [
            tower.context.workspace !== caller.workspace && `from workspace ${workspaceName(caller.workspace ?? "")}`,
            claims === "clash" && `the claims say: ${finding}`,
          ];
          const note = oneLine(notes.filter(Boolean).join("; "), 600).replaceAll(/[[\]]/g, "");
          const draft = { from: caller.sender, to: tower.id, kind: why, wakes: reply, text: message, note };
          const { id } = towers.deliver(draft, { reply, claims, limited: true });
          return { id, tower: tower.context.name, woke: towers.inbox.get(id) !== undefined, claims: finding };
        });
      },
      text({ id, tower, woke, claims }, { input }) {
        const outcome = woke ? `Queued ${id} for ${tower}.` : `Recorded for ${tower}. Go on.`;
        return [claims, outcome, input.reply && "Its reply wakes you."].filter(Boolean).join(" ");
      },
    },
    "tower.list": {
      run({ caller }) {
        const run = runs.get(caller.actor?.id);
        // A teammate learns nothing of this computer's other work.
        const isAlly = run?.context.kind === "ally";
        const places = isAlly ? [run.context.workspace ?? ""] : towers.workspaces();
        const workspaces = places.map((workspace) => {
          const there = actors.group(groupOf.workspace(workspace));
          const of = (position: string): Actor[] => there.filter(({ about }) => about.position === position);
          const agents = [...of("main"), ...of("member")]
            .filter(({ id }) => maySee(actors, run?.id, id))
            .map((agent) => listed(agent, (task) => (isAlly ? scrub(task, workspace) : task)));
          return { workspace, tower: of("tower")[0]?.about.name ?? null, agents };
        });
        return { workspaces, peers: run ? exchange.peersOf(run) : [] };
      },
      text({ workspaces, peers }, { caller }) {
        const lines = workspaces.flatMap(({ workspace, tower, agents }) => [
          `${workspaceName(workspace)}${caller.sender.peer ? "" : ` in ${workspace}`}: ${tower ?? "no tower"}${caller.role === "tower" && workspace === caller.workspace ? " (you)" : ""}`,
          ...agents.slice(0, agentsShown).map(agentLine),
          ...(agents.length > agentsShown ? [`  and ${agents.length - agentsShown} more`] : []),
        ]);
        return [...lines, ...peers].join("\n") || "No workspaces yet. Start pi in a project, and it joins by itself.";
      },
    },
    "tower.send": {
      run: ({ input, caller }) => ({ outcome: exchange.send(runs.acting(caller.actor), input) }),
      text: ({ outcome }) => outcome,
    },
    "tower.reply": {
      run: ({ input: { to, message, basis }, caller }) => ({
        outcome: exchange.reply(runs.acting(caller.actor), to, message, basis),
      }),
      text: ({ outcome }) => outcome,
    },
    "tower.done": {
      run({ input: { note, wakeAfter }, caller }) {
        const run = runs.acting(caller.actor);
        // Models fill in a zero for "no".
        const minutes = wakeAfter || null;
        runs.finish(run, { note: note || null, wakeAfter: minutes });
        const isSpent = towers.desk(run.context.desk)?.active.has("open.alarm.spent");
        return { alarm: minutes === null ? null : isSpent ? "spent" : "set" };
      },
      text: ({ alarm }) =>
        alarm === "spent" ? "Done. You woke yourself too often in a row, so only another event wakes you." : "Done.",
    },
  };
}
