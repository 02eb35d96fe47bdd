import type { Core } from "../../../actors/core.ts";
import { dismissingOption } from "../../../actors/queue/attention.ts";
import type { Actor } from "../../../actors/runtime/actor.ts";
import { newId } from "../../../actors/runtime/new-id.ts";
import { oneLine } from "../../../machines/one-line.ts";
import { askResult, requestOfAsk } from "../../../machines/queue/ask.ts";
import { answerWords } from "../../../machines/queue/item.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { counted } from "../../../machines/words.ts";
import { gatheredQueue } from "../../page/gathered.ts";
import type { queueCommands } from "../../protocol/commands/queue.ts";
import type { Queue } from "../../queue/parts.ts";
import { detailsText, queueText } from "../../queue/queue-text.ts";
import { type Handlers, untilCancelled } from "../handler.ts";
import { timeOfDay } from "../words.ts";
import { callingAgent } from "./agent.ts";

export interface QueueSources {
  skipMinutes: number;
  bell: boolean;
  excerpt(actor: Actor): Promise<string>;
  focus(actor: Actor): Promise<void>;
}

export function queueHandlers(
  { runtime, mail }: Core,
  { items, listing, asks, auto }: Queue,
  sources: QueueSources,
): Handlers<typeof queueCommands> {
  const askerOf = (id: string): Actor | undefined => runtime.actors.get(items.get(id).context.actor ?? "");

  return {
    queue: {
      run: ({ input }) => listing.all().filter(({ place }) => input.all || place === "listed"),
      text: (shown, { input: { all = false } }) =>
        queueText(shown, { all, hidden: items.open().length - shown.length, auto: auto.isOn() }),
    },
    "queue.watch": {
      run({ caller, signal, send }) {
        return runtime.transaction.whenSettled(() => {
          const tell = caller.door === "socket" ? send : gatheredQueue(send);
          const stop = listing.watch((change) => tell({ ...change, auto: auto.status(), bell: sources.bell }));
          return untilCancelled(signal, stop);
        });
      },
    },
    "queue.show": {
      async run({ input: { id } }) {
        const item = items.get(id);
        if (item.ended) throw new Refusal("stale", item.chart.explain("stale", item, { type: "show" }));
        const asker = askerOf(id);
        return { ...listing.view(item), excerpt: asker ? await sources.excerpt(asker) : "" };
      },
      text: detailsText,
    },
    "queue.answer": {
      run({ input: { id, ...given }, caller }) {
        mail.checkSize(Object.values(given).flat(2).join(""));
        return { id, ...items.answer(id, given, caller.sender) };
      },
      text: ({ id, answer, isRepeat }) =>
        `${isRepeat ? "Already answered" : "Answered"} ${askerOf(id)?.about.name ?? id}: ${oneLine(answerWords(answer))}`,
    },
    "queue.skip": {
      run({ input: { id, minutes = sources.skipMinutes } }) {
        const ms = Math.ceil(minutes * 60_000);
        items.send(id, { type: "skip", ms });
        return { id, until: runtime.clock.now() + ms };
      },
      text: ({ id, until }) => `${id} is hidden until ${timeOfDay(until)}, and keeps its place.`,
    },
    "queue.dismiss": {
      run({ input: { id }, caller }) {
        const chosen = id === "idle" ? items.open().filter(({ context }) => context.kind === "idle") : [items.get(id)];
        const open = chosen.filter(({ ended }) => !ended);
        for (const item of open) {
          const option = dismissingOption(runtime, item);
          if (option) items.answer(item.id, { pick: [option] }, caller.sender);
          else items.send(item.id, { type: "dismiss" });
        }
        return { dismissed: open.map((item) => item.id) };
      },
      text: ({ dismissed }) => `Dismissed ${counted(dismissed.length, "item")}.`,
    },
    "queue.open": {
      async run({ input: { id } }) {
        const asker = askerOf(id);
        if (!asker) throw new Refusal("no-pane", `${id} comes from Straw Boss itself, which has no pane.`);
        await sources.focus(asker);
        return null;
      },
    },
    ask: {
      run({ input, caller, signal }) {
        mail.checkSize(input.question);
        const { kind = "question", ticket = newId("t") } = input;
        const actor = callingAgent(caller).id;
        return asks.ask({ ...requestOfAsk(input), actor, ticket, kind, inAuto: "release" }, signal);
      },
      text: askResult,
    },
    "queue.dialog": {
      run({ input: { holdsUpWork, ...dialog }, caller, signal }) {
        const { id, ended } = callingAgent(caller);
        return ended ? null : asks.ask({ ...dialog, actor: id, inAuto: holdsUpWork ? "refuse" : "park" }, signal);
      },
    },
    "queue.answeredInPane": {
      run: ({ input: { ticket }, caller }) => asks.answeredInPane({ actor: callingAgent(caller).id, ticket }),
    },
  };
}
