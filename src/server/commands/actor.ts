import type { Core } from "../../../actors/core.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import { type Actor, viewOf } from "../../../actors/runtime/actor.ts";
import type { ActorView } from "../../../machines/actor-view.ts";
import type { AnyChart } from "../../../machines/chart.ts";
import { charts } from "../../../machines/charts.ts";
import { mermaid } from "../../../machines/mermaid.ts";
import { outline } from "../../../machines/outline.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { gathered } from "../../page/gathered.ts";
import type { ActorDetails, actorCommands } from "../../protocol/commands/actor.ts";
import { age } from "../../protocol/glance.ts";
import { type Call, type Handlers, untilCancelled } from "../handler.ts";
import { actorTable, positionWords, stateWords, stepWords, table, timeOfDay } from "../words.ts";

const endedListed = 1000;
/** No positions, but they say why an agent that is "working" does not move. */
const holdUpCharts = new Set(["pause", "budget", "breaker", "limit", "stall", "slot"]);

function detailsText(details: ActorDetails): string {
  const { id, name, states, since, workspace, tab, parent, pid, inbox, attention, error, parked, bossEvents } = details;
  const rows: [string, string | number | null | undefined][] = [
    ["name", `${name} (${id})`],
    ["position", positionWords(details)],
    ["states", `${states.join(", ")}, for ${age(since)}`],
    ["workspace", workspace],
    ["tab", tab],
    ["parent", parent],
    ["pid", pid],
    ["queued mail", inbox],
    ["waits for you", attention?.text],
    ["last crash", error && `${error} (parked: ${parked.join(", ")})`],
    ["takes from you", Object.keys(bossEvents).join(", ")],
  ];
  const known = rows.flatMap(([label, value]) => (value ? [[label, String(value)]] : []));
  return `${table(known)}\n\n${JSON.stringify(details.context, null, 2)}`;
}

/** A function in the config (the initial context, an inline action) has no JSON form, and is left out. */
const xstateJson = ({ machine }: AnyChart): unknown => JSON.parse(JSON.stringify(machine.config));

export function actorHandlers({ runtime, mail }: Core): Handlers<typeof actorCommands> {
  const { actors, transaction, supervisor } = runtime;
  const find = ({ input, caller }: Call<{ who: string }>): Actor => findActor(actors, input.who, caller.actor);
  const chartOf = (call: Call<{ who: string }>): AnyChart =>
    charts.find(({ name }) => name === call.input.who) ?? find(call).chart;
  const nowText = (view: ActorView): string => `${view.name}: ${stateWords(view)}`;

  function release(actor: Actor, retry: boolean): ActorView {
    supervisor.release(actor, { retry });
    return viewOf(actors.get(actor.id) ?? actor);
  }

  function sendBossEvent(actor: Actor, event: string): ActorView {
    const { id, chart, about, seq } = actor;
    if (supervisor.answer(actor, event)) return viewOf(actors.get(actor.id) ?? actor);
    if (!Object.hasOwn(chart.bossEvents, event)) {
      const known = Object.keys(chart.bossEvents).join(", ") || "none";
      throw new Refusal(
        "not-a-boss-event",
        `${event} is not the boss's to send to a ${chart.name}. These are: ${known}.`,
      );
    }
    const after = runtime.ask(chart, id, { type: event });
    if (after.seq !== seq) return viewOf(after);
    throw new Refusal(
      "no-transition",
      `${about.name} does not take ${event} in its state (${after.configuration.leaves.join(", ")}).`,
    );
  }

  return {
    "actor.ls": {
      run: ({ input }) =>
        [...actors.all(), ...(input.all ? actors.ended(endedListed) : [])]
          .filter(({ about }) => about.position)
          .map(viewOf),
      text(views) {
        if (views.length === 0) return "No agents yet. Start pi, and it joins by itself.";
        const holdUps = actors.all().filter(({ chart }) => holdUpCharts.has(chart.name));
        return actorTable([...views, ...holdUps.map(viewOf)]);
      },
    },
    "actor.show": {
      run(call) {
        const actor = find(call);
        return {
          ...viewOf(actor),
          context: actor.context,
          bossEvents: actor.chart.bossEvents,
          inbox: mail.inbox(actor.id).length,
          parked: actor.supervision ? supervisor.parked(actor.id).map(({ type }) => type) : [],
          error: actor.supervision?.error ?? null,
        };
      },
      text: detailsText,
    },
    "actor.log": {
      async run(call) {
        const { id, seq } = find(call);
        await transaction.committed();
        return runtime.history(call.input.from ?? seq, call.input.limit).filter((step) => step.actor === id);
      },
      text: (steps) => table(steps.map((step) => [String(step.seq), timeOfDay(step.at), ...stepWords(step)])),
    },
    "actor.watch": {
      run({ input, caller, signal, send }) {
        const only = input.who && findActor(actors, input.who, caller.actor).id;
        const stop = transaction.onCommit(({ actors: changed, steps }) => {
          const names = new Map(changed.map(({ id, about }) => [id, about.name]));
          for (const step of steps)
            if (!only || step.actor === only) send({ ...step, name: names.get(step.actor) ?? "" });
        });
        return untilCancelled(signal, stop);
      },
      line: (step) => [timeOfDay(step.at), step.name, ...stepWords(step)].join("  "),
    },
    "net.watch": {
      run({ caller, signal, send }) {
        return transaction.whenSettled(() => {
          send({ actors: actors.all().map(viewOf), steps: [] });
          const tell = caller.door === "socket" ? send : gathered(send);
          const stop = transaction.onCommit(({ actors: changed, steps }) =>
            tell({ actors: changed.map(viewOf), steps }),
          );
          return untilCancelled(signal, stop);
        });
      },
    },
    "actor.chart": {
      run: (call) => xstateJson(chartOf(call)),
      text: (_, call) => mermaid(outline(chartOf(call).machine)),
    },
    "actor.send": { run: (call) => sendBossEvent(find(call), call.input.event), text: nowText },
    "actor.stop": {
      run: (call) => sendBossEvent(find(call), "interrupt"),
      // An agent reports its stop only after this answer, so its state would still be the old one.
      text: ({ name }) => `Told ${name} to stop.`,
    },
    "actor.release": { run: (call) => release(find(call), call.input.retry ?? false), text: nowText },
  };
}
