import { join } from "node:path";
import type { Paths } from "./paths.ts";

/** Names the slot that a command runs in, so that what it starts needs no second one. */
export const slotVariable = "STRAW_BOSS_SLOT";

export const portVariables = (first: number, count: number): Record<string, string> => ({
  PORT: String(first),
  STRAW_BOSS_PORT: String(first),
  STRAW_BOSS_PORTS: Array.from({ length: count }, (_, index) => first + index).join(" "),
});

/** Says that a slot's holder finished in good order, for a server that did not hear it. */
export const givenBackFile = ({ state }: Paths, slot: string): string => join(state, "slots", slot);

/** Claude Code's tools but for plans and questions, which come as permission requests beside its own dialog. */
export const heldTools = "^(?!(ExitPlanMode|AskUserQuestion)$)";
/** The longest that a hook can hold Claude Code, which goes on when the hook times out. */
export const holdSeconds = 7 * 86_400;
