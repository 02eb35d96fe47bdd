import type { TeamRole } from "../link/views.ts";

/** Whole device ids, `admins` and `members`. Never names: a device picks its own. */
type Who = readonly string[];

export interface Policy {
  /** `folders` are real paths. */
  dispatch: readonly { who: Who; folders: readonly string[] }[];
  operate: Who;
  operateAll: Who;
  slots: number;
  trustProjects: boolean;
  dialogSeconds: number;
  model?: string | undefined;
}

/** What the policy grants one member of a team. */
export interface Rights {
  /** Where it may dispatch. */
  folders: string[];
  /** Its own units, or all that runs in the team's project. */
  operates: "nothing" | "own" | "all";
}

export function rightsOf(policy: Policy, device: string, role: TeamRole): Rights {
  const isAmong = (who: Who): boolean =>
    who.includes(device) || who.includes("members") || (role === "admin" && who.includes("admins"));
  return {
    folders: policy.dispatch.flatMap(({ who, folders }) => (isAmong(who) ? folders : [])),
    operates: isAmong(policy.operateAll) ? "all" : isAmong(policy.operate) ? "own" : "nothing",
  };
}
