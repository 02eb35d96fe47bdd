import { theNet } from "../../machines/message.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Session } from "../session/sessions.ts";
import type { Towers } from "./towers.ts";

function newsOf(before: Session | undefined, session: Session): [kind: string, line: string] | undefined {
  const { name, dutyReason } = session.context;
  const duty = dutyOf(session);
  if (!before || before.ended) return session.ended ? undefined : ["join", `${name} joined`];
  if (session.ended) return ["end", `${name} ${session.active.has("connection.gone.died") ? "died" : "left"}`];
  if (before.context.name !== name) return ["rename", `${before.context.name} is now called ${name}`];
  if (dutyOf(before) === duty) return undefined;
  const role = duty ? `a main (${duty})` : "a member";
  return ["duty", `${name} is now ${role}${dutyReason ? `: ${JSON.stringify(dutyReason)}` : ""}`];
}

/** Opens a tower at a workspace's first promotion, and writes what its agents do into its digest. */
export function watchSessions(runtime: Runtime, towers: Towers): void {
  runtime.onStep(sessionChart, ({ before, actor, event }) => {
    if (event.type === "report" || event.type === "todo") return;
    const { id, context, ended } = actor;
    if (dutyOf(actor) && !(before && dutyOf(before))) towers.open(context.workspace);
    const news = newsOf(before, actor);
    if (news) towers.note(context.workspace, ...news);
    if (!ended || before?.ended) return;
    for (const { tower, peer } of towers.ledger.awaiting(id)) {
      towers.ledger.stopAwaiting(tower, id);
      const isMissed = towers.ledger.debtsOf(tower).some(({ waitsFor }) => waitsFor.includes(id));
      if (!isMissed && !actor.active.has("connection.gone.died")) continue;
      const text = `${context.name}, whose report you wait for, has ended.`;
      const from = { ...theNet, ...(peer && { peer }) };
      towers.deliver({ from, to: tower, kind: "notice", wakes: true, text }, { about: id });
    }
  });

  runtime.onStep(subagentChart, ({ before, actor: { context } }) => {
    if (before) return;
    const launcher = runtime.actors.get(context.parent)?.about.name;
    const line = `${launcher} dispatched ${context.name} (${context.kind}): ${JSON.stringify(context.task)}`;
    towers.note(context.workspace, "dispatch", line);
  });
}
