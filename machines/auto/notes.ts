import type { ItemKind } from "../queue/item.ts";

const away = "The boss is away (auto mode)";

/** What an agent is told in place of an answer. */
export function autoNote(kind: ItemKind): string {
  if (kind === "permission")
    return `${away}, so this is denied. Do not reach the same effect another way. Go on without it, or park the task and say what is left.`;
  if (kind === "plan")
    return `${away}, so the plan is not approved. Use your own judgement for what needs no approval, or park the task and say what is left.`;
  return `${away}. Use your own judgement if the choice can be undone, and say what you chose; else park the task and say what is left. An answer may still come as a message.`;
}

export const towerQuestion = (question: string): string =>
  `${away}, and this question was meant for the boss. If your memory covers it, answer with tower_reply, to this message's id and with that entry's id as basis. If not, decide nothing: it stays parked for the boss.\n\n${question}`;
