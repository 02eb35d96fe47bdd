import { theBoss } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import type { Core } from "../core.ts";
import type { AnswerHandler } from "./items.ts";

/** A dialog of pi's returns only "no", so the boss's reason goes to the agent whose work it held up as a message. */
export const mailDialogReasons =
  ({ mail }: Core): AnswerHandler =>
  (outcome, { context: { actor, inAuto } }, request) => {
    const holdsUpWork = inAuto === "refuse";
    if (!actor || !holdsUpWork || outcome.by !== "boss" || outcome.verdict !== "deny" || !outcome.reason) return;
    // In quotes, since this comes from the boss and those words do not.
    const text = `A dialog asked, in its own words: ${JSON.stringify(oneLine(request.text, 300))}\nDenied: ${outcome.reason}`;
    mail.post({ from: outcome.operator ?? theBoss, to: actor, kind: "answer", wakes: true, text });
  };
