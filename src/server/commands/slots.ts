import type { Core } from "../../../actors/core.ts";
import { isPaused } from "../../../actors/fleet/holds.ts";
import type { Slot, Slots } from "../../../actors/slots/slots.ts";
import type { ProcessId } from "../../../machines/chart.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { slotChart } from "../../../machines/slots/chart.ts";
import { ancestorsOf, identify } from "../../procs/processes.ts";
import type { SlotRow, slotsCommands } from "../../protocol/commands/slots.ts";
import { slotVariable } from "../../protocol/fleet-names.ts";
import { age } from "../../protocol/glance.ts";
import { type Caller, type Handlers, untilCancelled } from "../handler.ts";
import type { Tokens } from "../tokens.ts";
import { table } from "../words.ts";

function rowOf({ id, active, since, context: { label, actor, by, workspace } }: Slot): SlotRow {
  return { id, label, actor, by, workspace, since, state: active.has("waiting") ? "waiting" : "holding" };
}

export function slotsHandlers({ runtime }: Core, slots: Slots, tokens: Tokens): Handlers<typeof slotsCommands> {
  /** The server may itself descend from a holder, so the line of ancestors ends at it. */
  function slotAround({ env }: Caller, { pid }: ProcessId): Slot | undefined {
    const ancestors: ProcessId[] = [];
    for (const ancestor of slots.all().length > 0 ? ancestorsOf(pid) : []) {
      if (ancestor.pid === process.pid) break;
      ancestors.push(ancestor);
    }
    return slots.around(tokens.read(env[slotVariable] ?? ""), ancestors);
  }

  function ownSlot(id: string, { pid }: Caller): Slot | undefined {
    const slot = runtime.actors.of(slotChart, id);
    if (slot && slot.context.holder?.pid !== pid) throw new Refusal("forbidden", `${id} is another process's slot.`);
    return slot;
  }

  return {
    slots: {
      run() {
        const rows = slots.all().map(rowOf);
        return { max: slots.max, slots: rows.sort((a, b) => a.state.localeCompare(b.state) || a.since - b.since) };
      },
      text: ({ max, slots: rows }) =>
        [
          `${rows.filter(({ state }) => state === "holding").length} of ${max} slots are taken.`,
          table(rows.map(({ state, since, by, label }) => [state, age(since), by, label])),
        ]
          .join("\n")
          .trimEnd(),
    },
    "slot.take": {
      async run({ input: { id, label }, caller, signal, send }) {
        const holder = caller.pid === null ? null : identify(caller.pid);
        if (!holder) throw new Refusal("unknown-process", "only a process that the server can see can hold a slot.");
        const around = ownSlot(id, caller) ? undefined : slotAround(caller, holder);
        if (around) {
          send({ env: slots.ports.variables(around.id), nested: true });
          return null;
        }
        const { actor, sender, workspace } = caller;
        slots.request(id, { label, holder, workspace, actor: actor?.id ?? null, by: sender.name });
        const hungUp = untilCancelled(signal, () => slots.holderHungUp(id));
        await runtime.transaction.committed();
        if (runtime.actors.get(id)?.active.has("waiting")) {
          const cause = isPaused(runtime) ? "the net is paused" : `all ${slots.max} are taken`;
          send({ waiting: `waiting for a slot, as ${cause}. See: sb slots` });
        }
        if (await slots.granted(id, signal)) send({ env: slots.ports.variables(id) });
        return hungUp;
      },
    },
    "slot.release": {
      run({ input: { id }, caller }) {
        if (ownSlot(id, caller)) slots.release(id);
        return null;
      },
    },
  };
}
