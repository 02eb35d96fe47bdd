export type SubagentKind = "worker" | "scout" | "planner" | "reviewer" | "watchdog" | "plain";

const kindByRole = new Map<string, SubagentKind>([
  ["worker", "worker"],
  ["scout", "scout"],
  ["planner", "planner"],
  ["reviewer", "reviewer"],
  ["visual-tester", "reviewer"],
  ["adversarial-reviewer", "reviewer"],
  ["watchdog", "watchdog"],
]);

export const kindOfRole = (role: string | null): SubagentKind => kindByRole.get(role?.toLowerCase() ?? "") ?? "plain";

/** Scouts, planners and reviewers are how a plan gets made, so they need none. */
export const needsPlan = (kind: SubagentKind): boolean => kind === "worker" || kind === "watchdog" || kind === "plain";

const readOnlyTools = ["read", "grep", "find", "ls"];

/** A shell can edit, so a scout or planner has none, whatever its role file lists. */
export function toolsOfKind(kind: SubagentKind, listed: readonly string[] | null): readonly string[] | null {
  if (kind === "watchdog") return [...readOnlyTools, "net_watch"];
  return kind === "scout" || kind === "planner" ? readOnlyTools : listed;
}
