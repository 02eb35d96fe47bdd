import { sessionChart } from "../../machines/session/chart.ts";
import { canBeRestored } from "../hosts/absentees.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Session } from "../session/sessions.ts";
import type { Items } from "./items.ts";

const unfinished = {
  working: "worked",
  waiting: "waited for an answer",
  commanding: "waited for work that it had started",
};

const wayBack = (session: Session): string =>
  canBeRestored(session)
    ? `Bring it back with: sb restore ${session.id}\nAfter a reboot, sb restore brings back all that were lost.`
    : `Start it again in ${session.context.cwd}.`;

/** A session has no launcher that would hear of its death, so the boss does, if it leaves work unfinished. */
export function reportCutOff(runtime: Runtime, items: Items, comesBackByItself: (session: string) => boolean): void {
  const topic = items.topic("cut-off", () => {});
  runtime.onStep(sessionChart, ({ before, actor }) => {
    const { id, active, context, ended } = actor;
    if (!before || before.ended === ended) return;
    if (!ended) return topic.withdraw(id);
    // One that shares its process belongs to a program, which is the one to notice.
    if (!active.has("connection.gone.died") || context.sharesProcess || comesBackByItself(id)) return;
    const [, doing] =
      Object.entries(unfinished).find(([state]) => before.active.has(`activity.present.${state}`)) ?? [];
    if (!doing) return;
    topic.raise({
      key: id,
      actor: null,
      kind: "failed",
      text: `${JSON.stringify(context.name)} died while it ${doing}. ${wayBack(actor)}`,
    });
  });
  runtime.onForget(sessionChart, ({ id }) => topic.withdraw(id));
}
