import { oneLine } from "../../machines/one-line.ts";
import type { DeskView, InstructionView, QueuedEvent } from "./commands/tower.ts";

export function deskState({ desk, run }: DeskView): string {
  const isIn = (state: string): boolean => desk.states.some((path) => path.endsWith(state));
  const words = [
    desk.ended && "closed",
    isIn("work.idle") && "idle",
    isIn("work.due") && "waits for room to run",
    run && (run.kind === "event" ? "handling events" : "in conversation"),
    isIn("alarm.set") && "alarm set",
    isIn("instructions.outstanding") && "awaits answers",
    isIn("inbox.parked") && "has parked events",
  ];
  return words.filter(Boolean).join(", ");
}

export const eventLine = ({ state, kind, from, gist }: QueuedEvent): string =>
  `${state} · ${from.name} (${kind}): ${gist}`;

export const instructionLine = ({ state, tower, text }: InstructionView): string =>
  `${state} · ${tower}: ${oneLine(text)}`;
