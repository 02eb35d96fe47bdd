import { counted } from "../words.ts";
import type { Outcome, SubagentContext } from "./types.ts";

const outcomeWords: Readonly<Record<Outcome, string>> = {
  done: "finished",
  failed: "failed",
  died: "died",
  interrupted: "was interrupted",
};

function workLines({ worktree, work }: SubagentContext): string[] {
  if (!worktree) return [];
  if (!work) return [`Branch ${worktree.branch}: its worktree ${worktree.path} could not be read.`];
  const commits = counted(work.commits, "new commit");
  return [
    `Branch ${worktree.branch}, head ${work.head} (${commits}), in ${worktree.path}`,
    ...(work.strayedTo ? [`The worktree is not on that branch. Its work may be at ${work.strayedTo} instead.`] : []),
    work.uncommitted.length > 0 ? `Uncommitted:\n${work.uncommitted.join("\n")}` : "Nothing is uncommitted.",
  ];
}

/** What the launcher is told. The facts that code checked come before the child's own words. */
export function resultText(context: SubagentContext, lastOutput: string): string {
  const { name, outcome, reason } = context;
  const lines = [`${name} ${outcomeWords[outcome ?? "failed"]}${reason ? `: ${reason}` : "."}`, ...workLines(context)];
  if (outcome !== "done") lines.push("subagent_resume continues it with its conversation.");
  if (lastOutput) lines.push("", outcome === "done" ? "Its report:" : "Its last output:", lastOutput);
  return lines.join("\n");
}

export function subagentPrompt({ name, worktree }: SubagentContext, rolePrompt: string): string {
  return [
    `You are ${JSON.stringify(name)}, a subagent with one task, which arrives in an [sb task] message. Nobody answers questions: do what you can, and end with a short report. Your last message goes to your launcher.`,
    worktree &&
      `You work in your own git worktree, on branch ${worktree.branch}. Stay in it, and commit all of your work there before you end. Do not merge, push or switch branches.`,
    rolePrompt,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const resumeText = "You were resumed. First check what state your work is in, then continue.";
