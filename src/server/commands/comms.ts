import { unitOf } from "../../../actors/box/ownership.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { Registry } from "../../../actors/runtime/registry.ts";
import type { UnitContext } from "../../../machines/box/unit.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { subagentChart } from "../../../machines/subagent/chart.ts";
import type { Worktree } from "../../../machines/subagent/types.ts";
import { branchDiff, filePatch } from "../../comms/branch-diff.ts";
import type { Uploads } from "../../comms/uploads.ts";
import type { BranchDiff, commsCommands } from "../../protocol/commands/comms.ts";
import type { Call, Handlers } from "../handler.ts";
import { table } from "../words.ts";

function diffText({ branch, base, head, merged, commits, files, fileCount, uncommitted }: BranchDiff): string {
  const rows = files.map(({ path, from, added, removed }) => [
    added === null ? "binary" : `+${added} -${removed}`,
    from ? `${from} → ${path}` : path,
  ]);
  return [
    `${branch}${merged ? " (merged)" : ""}: git diff ${base.slice(0, 12)} ${head.slice(0, 12)}`,
    commits.map(({ id, subject }) => `${id} ${subject}`).join("\n") || "No commits yet.",
    table(rows) + (fileCount > files.length ? `\nand ${fileCount - files.length} more files` : ""),
    uncommitted.length > 0 ? `Uncommitted:\n${uncommitted.join("\n")}` : "",
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function commsHandlers(actors: Registry, uploads: Uploads): Handlers<typeof commsCommands> {
  function worktreeOf({ input, caller }: Call<{ who: string }>): Worktree {
    const { id, about } = findActor(actors, input.who, caller.actor);
    const unit = about.position === "main" ? (unitOf(actors, id)?.context as UnitContext | undefined) : undefined;
    const worktree = (unit ?? actors.of(subagentChart, id)?.context)?.worktree;
    if (!worktree) throw new Refusal("no-branch", `${about.name} has no branch of its own.`);
    return worktree;
  }

  return {
    "upload.put": { run: async ({ input }) => ({ path: await uploads.put(input) }) },
    "branch.diff": { run: (call) => branchDiff(worktreeOf(call)), text: diffText },
    "branch.patch": { run: (call) => filePatch(worktreeOf(call).repository, call.input) },
  };
}
