import type { Envelope } from "../../machines/message.ts";
import { mainKey, sessionChart } from "../../machines/session/chart.ts";
import type { Core } from "../core.ts";
import type { Session } from "../session/sessions.ts";

export interface OrphanParts {
  waitMs: number;
  /** Opens the workspace's tower if it has none, and returns its id. */
  towerOf(workspace: string): string;
}

/** An interrupted child's result wakes nobody, and is of use only to the launcher that can resume it. */
const isDue = ({ kind, wakes }: Envelope): boolean => kind === "result" && wakes;

/** A result whose launcher has ended waits for its return, then goes to the tab's main, else to the tower. */
export function rehomeOrphanedResults({ runtime, mail }: Core, { waitMs, towerOf }: OrphanParts): void {
  const { actors } = runtime;

  function rehome({ id, context: { name, tab, workspace } }: Session, result: string): void {
    const message = mail.read(result);
    if (!message) return;
    const heir = actors.holder(mainKey(tab))?.id ?? towerOf(workspace);
    const note = `its launcher ${JSON.stringify(name)} has ended, so this is yours to handle`;
    mail.settle(id, [result], "failed");
    mail.post({ from: message.from, to: heir, kind: "result", wakes: true, text: message.text, note });
    mail.notify(id, `While you were gone, the result of ${message.from.name} went to ${actors.get(heir)?.about.name}.`);
  }

  const wait = runtime.timers.topic<{ launcher: string; result: string }>("orphaned-result", ({ launcher, result }) => {
    const session = actors.of(sessionChart, launcher);
    if (session?.ended) rehome(session, result);
  });
  const startWaiting = ({ id, to }: Envelope): void => wait.set(id, waitMs, { launcher: to, result: id });

  mail.onChange((envelope) => {
    if (!isDue(envelope)) return;
    if (envelope.state !== "queued") wait.clear(envelope.id);
    else if (actors.of(sessionChart, envelope.to)?.ended) startWaiting(envelope);
  });
  runtime.onStep(sessionChart, ({ before, actor }) => {
    if (actor.ended && !before?.ended) for (const result of mail.inbox(actor.id).filter(isDue)) startWaiting(result);
  });
}
