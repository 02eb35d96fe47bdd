import { Refusal } from "../../machines/refusal.ts";
import type { Caller } from "../server/handler.ts";

export const slowHost = (): Refusal =>
  new Refusal(
    "slow-host",
    "tmux or Herdr was too slow to say which workspace you are in. Try again, or name the workspace.",
  );

/** The workspace that a command means when it names none. Never a guess, since what is done there stays done. */
export function ownWorkspace({ workspace, isWorkspaceGuessed }: Caller): string {
  if (isWorkspaceGuessed) throw slowHost();
  if (workspace) return workspace;
  throw new Refusal("usage", "name the workspace.");
}
