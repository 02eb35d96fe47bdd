import type { ActorView } from "../../machines/actor-view.ts";
import { glanceOf } from "../../src/protocol/glance.ts";
import type { Tone } from "../ui/status.tsx";

export { kindOf, lastPart } from "../../src/protocol/glance.ts";

export interface Status {
  word: string;
  tone: Tone;
}

const glanceTones = { busy: "busy", asking: "attention", bad: "bad" } as const;

/** The page has more shapes than a terminal has colours. */
const finerTones: ReadonlyMap<string, Tone> = new Map([
  ...["away", "paused", "interrupted", "held"].map((word) => [word, "paused"] as const),
  ...["commanding", "gathering", "queued"].map((word) => [word, "leading"] as const),
  ...["done", "arrived"].map((word) => [word, "good"] as const),
]);

/** `waitingForSlot` becomes `waiting for slot`. */
export const inWords = (name: string): string => name.replaceAll(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** What an actor of any chart is doing, in the word that `sb top` has for it. */
export function statusOf(actor: ActorView): Status {
  const { word, tone } = glanceOf(actor);
  const isUnderWay = actor.states.some((path) => path.startsWith("departed."));
  const plain = tone !== "calm" ? glanceTones[tone] : actor.ended ? "ended" : isUnderWay ? "busy" : "rest";
  return { word: inWords(word), tone: finerTones.get(word) ?? plain };
}

export const isAgent = ({ position }: ActorView): boolean => ["member", "main", "subagent"].includes(position ?? "");
