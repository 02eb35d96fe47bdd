import { resumeText } from "../subagent/texts.ts";
import type { BoxView, UnitView } from "./views.ts";

export const taskNote = (branch: string): string =>
  `it was dispatched to this unattended box, and the boss whom boss_ask reaches is that teammate. Your worktree is on ${branch}: commit the result there, and merge your workers' branches into it. Do not push, and use no train. When you end your turn with nothing pending, code pushes that branch, sends your closing text as the report, and closes you`;

/** It may have finished just before it was lost, and only its last words go back. */
export const resumedText = `${resumeText} End your turn with your whole report, also if you have given it before.`;

export const reminderText = (branch: string, leftovers: readonly string[]): string =>
  [
    `Only the commits of ${branch} go back to the teammate. These are not on it:`,
    ...leftovers,
    "Commit or merge what belongs to the result, leave the rest, and end your turn with your whole report.",
  ].join("\n");

/** Only what code knows: the box's own words are shown beside it, and marked. */
export function outcomeText({ id, label, box, state, branch, head }: UnitView): string {
  const verb = { done: "is done", stopped: "was stopped", refused: "was refused" }[state as string] ?? "failed";
  const result = head ? `Its branch ${branch} is pushed, at ${head.slice(0, 10)}.` : "No branch has come of it.";
  return `Unit ${JSON.stringify(label)} (${id}) on ${JSON.stringify(box.name)} ${verb}.${state === "refused" ? "" : ` ${result}`}`;
}

export function roomText({ slots, free, queued, load, fault, paused }: BoxView): string {
  if (fault) return "its policy is unusable";
  if (paused) return "paused, until sb resume there";
  return `${free} of ${slots} slots free${queued > 0 ? `, ${queued} queued` : ""}, load ${load.toFixed(1)}`;
}
