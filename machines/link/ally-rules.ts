import type { Trust } from "./trust.ts";

/** What code has found out about one tool call of an ally run. */
export interface CallFacts {
  tool: string;
  /** It reads a tracked file of the project, or searches inside the project. */
  staysInProject: boolean;
  /** It writes to the teammate whose message started the run, and to nobody else. */
  answersSender: boolean;
}

const harmless = ["tower_list", "board_read", "tower_done"];
/** They are the boss's own, at every level. */
const barred = ["link_request", "tower_memory", "tower_dispatch"];

/** Credential paths are refused before this is asked. */
export function rulingOn(
  trust: Trust,
  { tool, staysInProject, answersSender }: CallFacts,
): "allow" | "confirm" | "refuse" {
  if (barred.includes(tool)) return "refuse";
  return trust === "dispatch" || harmless.includes(tool) || staysInProject || answersSender ? "allow" : "confirm";
}
