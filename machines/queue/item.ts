import type { Sender } from "../message.ts";

/** In rank order. */
export const itemKinds = ["permission", "plan", "question", "failed", "idle"] as const;
export type ItemKind = (typeof itemKinds)[number];

export const verdicts = ["allow", "edit", "deny", "pick", "reply"] as const;
export type Verdict = (typeof verdicts)[number];

export interface Question {
  /** Empty where the item's own text is the question. */
  text: string;
  options: string[];
  /** What each option means, where the asker says. */
  hints?: string[];
  multiple: boolean;
}

/** What the boss is asked. It may quote anything, so it stays out of the chart and the journal. */
export interface Request {
  text: string;
  questions: Question[];
  /** What `edit` starts from. */
  command: string | null;
  /** The answers that it takes. With none, it can only be answered in its own pane. */
  takes: Verdict[];
}

export type Answer =
  | { verdict: "allow" }
  | { verdict: "edit"; command: string }
  | { verdict: "deny"; reason: string }
  /** A list for each question. Where the item takes a reply, an entry may be the boss's own words. */
  | { verdict: "pick"; picks: string[][] }
  | { verdict: "reply"; text: string };

/** Only the boss ever allows, or on a box an `operator` in its place. Auto mode denies, with its note as the reason. */
export type Outcome = Answer & { by: "boss" | "auto"; operator?: Sender };

/** An open item as every view shows it. */
export interface QueueItem extends Request {
  id: string;
  /** Who waits. Null for Straw Boss itself. */
  actor: string | null;
  name: string;
  workspace: string | null;
  kind: ItemKind;
  since: number;
  /** The choices of its one question, else `allow` and `deny` if it takes them. */
  options: string[];
  place: "listed" | "skipped" | "parked";
  /** `released` went on in auto mode and gets the answer as a message; `inPane` listens only to its terminal. */
  asker: "waiting" | "released" | "inPane";
  dismissable: boolean;
  /** Agents and cars that wait behind it. */
  behind: number;
}

export const isBlocking = ({ kind }: { kind: ItemKind }): boolean => kind !== "idle";

/** A failure that lists options, such as a held train, stays until one is picked: nothing else would ask again. */
export const isOnlyNews = ({ kind, takes }: { kind: ItemKind; takes: Verdict[] }): boolean =>
  (kind === "idle" || kind === "failed") && !takes.includes("pick");

export function answerWords(answer: Answer): string {
  switch (answer.verdict) {
    case "allow":
      return "allowed";
    case "edit":
      return `allowed as: ${answer.command}`;
    case "deny":
      return answer.reason ? `denied: ${answer.reason}` : "denied";
    case "pick":
      return answer.picks.map((picked) => picked.join(", ")).join("; ");
    case "reply":
      return answer.text;
  }
}
