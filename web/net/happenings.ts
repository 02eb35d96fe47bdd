import { createAtom } from "@xstate/store-preact";
import type { ActorView, Step } from "../../machines/actor-view.ts";
import { hrefOf } from "../shell/route.ts";
import type { Tone } from "../ui/status.tsx";
import { toast } from "../ui/toast.tsx";
import { run } from "./commands.ts";
import { actorsNow, onSteps } from "./net-store.ts";
import { kindOf, lastPart, statusOf } from "./status.ts";
import { subjectOf } from "./step-words.ts";

/** A step that a person would mention. */
export interface Happening {
  seq: number;
  actor: string;
  at: number;
  name: string;
  text: string;
  tone: Tone;
  /** Opens the chart at that step. */
  href: string;
}

const kept = 20;
/** Of joins and starts only the latest few, so that a crowd does not push a refusal or a death out of sight. */
const arrivalsKept = 5;
const journalsRead = 12;

/** Newest first. */
export const happenings = createAtom<Happening[]>([]);

function tell(step: Step, actor: ActorView): [text: string, tone: Tone] | null {
  const entered = step.to.filter((path) => !step.from.includes(path));
  const enters = (pattern: RegExp): string | undefined => entered.find((path) => pattern.test(path));
  if (step.refusal)
    return [`was refused ${step.event} ${subjectOf(step)}: ${step.refusal.code}`.replace(" :", ":"), "bad"];
  if (actor.chart === "stall") return step.previous === 0 ? [actor.task ?? "", "bad"] : null;
  if (!actor.position || !entered[0]) return null;
  if (actor.position === "train") {
    if (enters(/^departed/) && step.from[0]?.startsWith("boarding")) return ["departed", "busy"];
    const stop = enters(/^ended\.|\.held$/);
    const outcome = actor.ended && actor.task ? `: ${actor.task}` : "";
    return stop ? [lastPart(stop) + outcome, statusOf({ ...actor, states: step.to }).tone] : null;
  }
  if (step.previous === 0)
    return [actor.parent ? `started as a ${kindOf(actor)}` : actor.chart === "session" ? "joined" : "opened", "rest"];
  const role = enters(/^role\./);
  if (role)
    return [
      `is now ${role === "role.member" ? "member" : kindOf({ ...actor, position: "main", kind: lastPart(role) })}`,
      "leading",
    ];
  if (enters(/\.planned$/)) return ["made a plan", "leading"];
  if (enters(/\.done$/)) return ["finished", "good"];
  const trouble = enters(/\.(failed|died)$/);
  if (trouble) return [lastPart(trouble), "bad"];
  const end = enters(/(^ended\.interrupted|\.quit|\.left)$/);
  return end ? [lastPart(end), "ended"] : null;
}

function note(steps: Step[]): Happening[] {
  const news = steps.flatMap((step): Happening[] => {
    const actor = actorsNow().get(step.actor);
    const told = actor && tell(step, actor);
    if (!told) return [];
    const href = hrefOf("actor", actor.id, "chart", String(step.seq));
    return [{ seq: step.seq, actor: actor.id, at: step.at, name: actor.name, text: told[0], tone: told[1], href }];
  });
  if (news.length === 0) return news;
  // A box numbers its own rows, so a number alone does not name one.
  const byRow = new Map([...happenings.get(), ...news].map((it) => [it.href, it]));
  const all = [...byRow.values()].sort((a, b) => b.at - a.at || b.seq - a.seq);
  const crowded = new Set(all.filter(({ tone }) => tone === "rest").slice(arrivalsKept));
  happenings.set(all.filter((it) => !crowded.has(it)).slice(0, kept));
  return news;
}

/** What happened before the page was there to see it, from the journals of those who were last active. */
async function catchUp(): Promise<void> {
  const placed = [...actorsNow().values()].filter(({ position }) => position);
  const latest = placed.sort((a, b) => b.since - a.since).slice(0, journalsRead);
  const journals = await Promise.all(
    latest.map(({ id }) => run("actor.log", { who: id, limit: kept }).catch(() => [])),
  );
  note(journals.flat());
}

export function watchHappenings(): void {
  onSteps((steps, afresh) => {
    if (afresh) void catchUp();
    // What a box no longer lets this computer see goes from here too.
    const isBarred = ({ actor }: Happening): boolean => actor.includes("@") && !actorsNow().has(actor);
    if (happenings.get().some(isBarred)) happenings.set((all) => all.filter((it) => !isBarred(it)));
    const finish = note(steps).findLast(({ tone }) => tone === "good");
    if (finish) toast(`${finish.name} ${finish.text}`, { href: finish.href });
  });
}
