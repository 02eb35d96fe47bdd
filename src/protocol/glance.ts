import type { ActorView } from "../../machines/actor-view.ts";
import { lasting } from "../../machines/words.ts";

export { folderOf, workspaceName } from "../../machines/hosts/workspace.ts";
export type { ActorView };

export type Tone = "busy" | "calm" | "asking" | "bad";

export interface Glance {
  word: string;
  tone: Tone;
}

const tones: Readonly<Record<string, Tone>> = {
  working: "busy",
  commanding: "busy",
  running: "busy",
  starting: "busy",
  preparing: "busy",
  collecting: "busy",
  checking: "busy",
  landing: "busy",
  failed: "bad",
  died: "bad",
};

/** The one word that says how an actor is doing. */
export function glanceOf({ states, health, attention, position }: ActorView): Glance {
  if (health !== "ok") return { word: health, tone: "bad" };
  // A session's activity only says that it ended, and a death must not pass for a quit.
  if (states.includes("connection.gone.died")) return { word: "died", tone: "bad" };
  if (attention) return { word: "needs you", tone: "asking" };
  if (states.some((path) => path.endsWith(".away"))) return { word: "away", tone: "bad" };
  const telling = (states.find((path) => path.includes("activity.")) ?? states[0] ?? "").split(".");
  const word = telling.at(-1) ?? "";
  if (word === "waiting" && position !== "train" && position !== "tower" && position !== "head")
    return { word: "needs you", tone: "asking" };
  return { word, tone: telling.map((part) => tones[part]).findLast(Boolean) ?? "calm" };
}

export function kindOf({ position, kind, chart }: ActorView): string {
  if (position === "main") return { integrator: "integrator", standing: "on watch" }[kind ?? ""] ?? "main";
  if (position === "subagent") return kind && kind !== "plain" ? kind : position;
  return position === "head" ? "head tower" : (position ?? chart);
}

export const lastPart = (path: string): string => path.slice(path.lastIndexOf(".") + 1);

export const age = (since: number): string => lasting(Date.now() - since);

/** A stall or an end, which a view shows ahead of the usual comings and goings. */
export const hasUrgentNews = ({ actors }: { actors: readonly ActorView[] }): boolean =>
  actors.some(({ chart, position, ended }) => chart === "stall" || (position !== null && ended));
