import { createAtom } from "@xstate/store-preact";
import type { ActorView, Step } from "../../machines/actor-view.ts";
import { hrefOf } from "../shell/route.ts";
import type { Tone } from "../ui/status.tsx";
import { toast } from "../ui/toast.tsx";
import { actorsNow, onSteps } from "./net-store.ts";
import { inWords, kindOf, lastPart, statusOf } from "./status.ts";
import { subjectOf } from "./step-words.ts";

/** A step that a person would mention. */
export interface Happening {
  seq: number;
  at: number;
  name: string;
  text: string;
  tone: Tone;
  /** Opens the chart at that step. */
  href: string;
}

const kept = 30;

/** Since the page was opened, newest first. */
export const happenings = createAtom<Happening[]>([]);

function tell(step: Step, actor: ActorView): [text: string, tone: Tone] | null {
  const entered = step.to.filter((path) => !step.from.includes(path));
  const enters = (pattern: RegExp): string | undefined => entered.find((path) => pattern.test(path));
  if (step.refusal)
    return [`was refused ${step.event} ${subjectOf(step)}: ${step.refusal.code}`.replace(" :", ":"), "bad"];
  if (actor.chart === "stall") return step.previous === 0 ? [actor.task ?? "", "bad"] : null;
  if (!actor.position || !entered[0]) return null;
  if (actor.position === "train") return [inWords(lastPart(entered[0])), statusOf({ ...actor, states: step.to }).tone];
  if (step.previous === 0) return [actor.position === "member" ? "joined" : `started as ${kindOf(actor)}`, "rest"];
  if (enters(/^role\./)) return [`is now ${kindOf(actor)}`, "leading"];
  if (enters(/\.planned$/)) return ["made a plan", "leading"];
  if (enters(/\.done$/)) return ["finished", "good"];
  const trouble = enters(/\.(failed|died)$/);
  if (trouble) return [lastPart(trouble), "bad"];
  const end = enters(/(^ended\.interrupted|\.quit|\.left)$/);
  return end ? [lastPart(end), "ended"] : null;
}

export function watchHappenings(): void {
  onSteps((steps) => {
    const news = steps.flatMap((step): Happening[] => {
      const actor = actorsNow().get(step.actor);
      const told = actor && tell(step, actor);
      if (!told) return [];
      const href = hrefOf("actor", actor.id, "chart", String(step.seq));
      return [{ seq: step.seq, at: step.at, name: actor.name, text: told[0], tone: told[1], href }];
    });
    if (news.length > 0) happenings.set((held) => [...news.toReversed(), ...held].slice(0, kept));
    const finish = news.findLast(({ tone }) => tone === "good");
    if (finish) toast(`${finish.name} ${finish.text}`, { href: finish.href });
  });
}
