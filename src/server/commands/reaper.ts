import type { Core } from "../../../actors/core.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { Procs } from "../../../actors/procs/procs.ts";
import type { Reaper } from "../../../actors/reaper/reaper.ts";
import { worktreeChart, worktreeId } from "../../../machines/reaper/chart.ts";
import { Refusal } from "../../../machines/refusal.ts";
import type { ReapVerdict, reaperCommands } from "../../protocol/commands/reaper.ts";
import { vetRemoval } from "../../reaper/vet-removal.ts";
import type { HandlerOf, Handlers } from "../handler.ts";

function verdictText({ verdict, name, path, branch, reasons }: ReapVerdict, dryRun: boolean | undefined): string {
  const why = reasons.length > 0 ? reasons : [`nothing is lost, and ${branch} stays`];
  return [
    `${dryRun ? `Would ${verdict}` : verdict === "keep" ? "Kept" : "Removed"} the worktree of ${name}, ${path}`,
    ...why.map((reason) => `  ${reason}`),
  ].join("\n");
}

export function reaperHandlers({ runtime }: Core, reaper: Reaper, procs: Procs): Handlers<typeof reaperCommands> {
  const { actors } = runtime;
  const pinning = (type: "pin" | "unpin"): HandlerOf<(typeof reaperCommands)["reap.pin"]> => ({
    run({ input: { who }, caller }) {
      const id = worktreeId(findActor(actors, who, caller.actor).id);
      if (!actors.get(id)) throw new Refusal("no-worktree", `${who} has no worktree. See: sb reap --dry-run`);
      return { path: runtime.ask(worktreeChart, id, { type }).context.worktree.path, pinned: type === "pin" };
    },
    text: ({ path, pinned }) => `${path} is ${pinned ? "pinned" : "not pinned"}.`,
  });

  return {
    reap: {
      async run({ input: { dryRun }, caller, signal }) {
        const verdicts: ReapVerdict[] = [];
        const isCallers = (workspace: string): boolean => caller.role === "boss" || workspace === caller.workspace;
        for (const tree of reaper.trees().filter(({ context }) => isCallers(context.workspace))) {
          signal.throwIfAborted();
          const reasons = await (dryRun ? reaper.judge(tree) : reaper.reap(tree, signal));
          const { owner, name, worktree } = tree.context;
          const verdict = reasons.length > 0 ? "keep" : dryRun ? "remove" : "removed";
          verdicts.push({ owner, name, path: worktree.path, branch: worktree.branch, verdict, reasons });
        }
        return verdicts;
      },
      text: (verdicts, { input }) =>
        verdicts.map((verdict) => verdictText(verdict, input.dryRun)).join("\n") || "There is nothing to reap.",
    },
    "reap.pin": pinning("pin"),
    "reap.unpin": pinning("unpin"),
    "worktree.vet": {
      async run({ input: { command }, caller: { actor, cwd } }) {
        if (cwd) await vetRemoval({ actors, procs }, command, { id: actor?.id, cwd });
        return null;
      },
    },
  };
}
