import type { Feature } from "../membership.ts";
import { answerProbes } from "./pulse.ts";
import { mindShellCommands } from "./shell-commands.ts";
import { keepTurns } from "./turns.ts";

export const fleetFeatures: readonly Feature[] = [answerProbes, keepTurns, mindShellCommands];
