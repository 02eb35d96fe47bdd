import { allyRuns } from "./limits.ts";
import type { LetterState } from "./views.ts";

/** Only codes cross the link, so a teammate's words never end up in a notice from Straw Boss. */
export const setbackWords = {
  "too-large": "it is over the message size that the other computer takes",
  "inbox-full": "too many messages wait there",
  "not-asked": "it answers no open message of that computer",
  unanswered: "the run that it started there ended without an answer",
  resting: "it waits there, since this device has had its runs for the hour",
  "is-box": "that is a box, whose policy lets this computer ask it nothing. Work goes there by dispatch",
  expired: "no receipt came within 7 days",
  uncollected: "this computer was away for 7 days, so its answer expired. Ask again",
  parted: "one of the two computers is no longer in the team",
} as const;

export type Setback = keyof typeof setbackWords;
export const setbacks = Object.keys(setbackWords) as Setback[];

/** A message between two computers, without its text. */
export interface Letter {
  id: string;
  at: number;
  direction: "out" | "in";
  team: string;
  device: string;
  name: string;
  /** The letters that it answers. One that answers any is owed no answer itself. */
  answers: readonly string[];
  /** The tower or agent that gets its answer, or null for the boss. An answer names its question's. */
  asker: string | null;
  /** How many answers an outgoing question has had. */
  replies: number;
  state: LetterState;
  setback: Setback | null;
  /** Where an incoming one lies: in its device's line, or with a run. Empty once it is dealt with. */
  place: string;
}

const progress: readonly LetterState[] = ["queued", "received", "delivered", "failed", "answered"];

/** News can cross, so a letter only moves on. An answer that comes after all outdoes a failure. */
export const isFurther = (state: LetterState, than: LetterState): boolean =>
  progress.indexOf(state) > progress.indexOf(than);

/** A run may answer more than once, and a main that it opened may report later. */
export const isOpen = (letter: Letter): boolean => isQuestion(letter) && letter.replies < allyRuns.turns;

export const isQuestion = ({ answers }: Letter): boolean => answers.length === 0;
