import type { ItemKind } from "../../../machines/queue/item.ts";
import type { Tone } from "../../ui/status.tsx";

export const kinds: Readonly<Record<ItemKind, { tone: Tone; asks: string }>> = {
  permission: { tone: "attention", asks: "asks for permission" },
  plan: { tone: "attention", asks: "has a plan" },
  question: { tone: "attention", asks: "has a question" },
  failed: { tone: "bad", asks: "is in trouble" },
  idle: { tone: "rest", asks: "is idle" },
};
