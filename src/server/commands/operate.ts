import { findActor } from "../../../actors/presence/directory.ts";
import type { AuditEntry, OperatedBox } from "../../../machines/operate/views.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { sessionChart } from "../../../machines/session/chart.ts";
import { dayOf } from "../../../machines/spend/amounts.ts";
import type { operateCommands } from "../../protocol/commands/operate.ts";
import type { Handlers } from "../handler.ts";
import type { Net } from "../net.ts";
import { actorTable, table, timeOfDay } from "../words.ts";

function boxText({ name, device, refusal, actors }: OperatedBox): string {
  if (refusal) return refusal;
  const short = (id: string): string => id.replace(`@${device}`, `@${device.slice(0, 8)}`);
  const rows = actors.map((actor) => ({ ...actor, id: short(actor.id), parent: actor.parent && short(actor.parent) }));
  return `${name} (${device})\n${rows.length > 0 ? actorTable(rows) : "Nothing that you may operate runs there."}`;
}

const auditRow = ({ at, session, device, name, act, target, outcome }: AuditEntry): string[] => [
  `${dayOf(at)} ${timeOfDay(at)}`,
  `${name} (${device.slice(0, 8)})`,
  session,
  act,
  target ?? "",
  outcome,
];

export function operateHandlers(net: Net): Handlers<typeof operateCommands> {
  const { runtime } = net.core;
  return {
    operate: {
      run: () => net.operate.remotes.list(),
      text: (boxes) => boxes.map(boxText).join("\n\n") || "No box is online in your teams. See: sb link",
    },
    "operate.stop": {
      async run({ input, caller }) {
        if (!net.box.access.isBox) throw new Refusal("usage", "name a main on a box, as name@box. See: sb operate");
        const { id, about } = findActor(runtime.actors, input.who);
        const main = runtime.actors.of(sessionChart, id);
        if (!main) throw new Refusal("no-main", `${about.name} is no main. Interrupt it with: sb actor stop`);
        const unit = net.box.units.of(id);
        if (unit) net.box.units.stop(unit.id, caller.sender.name);
        else await net.box.mains.endMain(id);
        return { name: about.name };
      },
      text: ({ name }) => `Stopped ${name}. Its work is kept.`,
    },
    "operate.audit": {
      run: ({ input }) => net.operate.audit.latest(input.limit),
      text: (entries) => table(entries.map(auditRow)) || "Nobody has operated it.",
    },
  };
}
