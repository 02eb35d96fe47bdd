import type { Core } from "../../../actors/core.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { Actor } from "../../../actors/runtime/actor.ts";
import { groupOf } from "../../../actors/runtime/registry.ts";
import { deliveryOf, type Envelope } from "../../../machines/message.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { listed } from "../../../machines/words.ts";
import type { mailCommands } from "../../protocol/commands/mail.ts";
import { type Caller, type Handlers, untilCancelled } from "../handler.ts";
import { table, timeOfDay } from "../words.ts";

const queuedShown = 50;
const namesShown = 30;

const audiences = {
  tab: ["member", "main"],
  workspace: ["member", "main"],
  towers: ["tower"],
  all: ["member", "main", "tower"],
};

export function mailHandlers({ runtime: { actors, transaction }, mail }: Core): Handlers<typeof mailCommands> {
  const watchers = new Set<(envelopes: Envelope[]) => void>();
  /** Those of one commit travel together. */
  const changed: Envelope[] = [];
  function tellWatchers(): void {
    const envelopes = changed.splice(0);
    for (const send of watchers) send(envelopes);
  }
  mail.onChange((envelope) => {
    if (watchers.size > 0) transaction.afterCommit(() => changed.push(envelope) === 1 && queueMicrotask(tellWatchers));
  });

  function within(scope: keyof typeof audiences, { actor, workspace }: Caller): Actor[] {
    if (scope === "towers" || scope === "all") return actors.all();
    const place = scope === "tab" ? actor?.about.tab : workspace;
    if (!place) throw new Refusal("no-scope", `you are in no ${scope}. Choose a wider scope.`);
    return actors.group(groupOf[scope](place));
  }

  return {
    send: {
      run({ input, caller }) {
        const to = findActor(actors, input.to, caller.actor).id;
        if (to === caller.sender.id) throw new Refusal("own-name", `${input.to} is you. Name another agent.`);
        const { message: text, followUp } = input;
        const { id, state } = mail.send({ from: caller.sender, to, kind: "message", wakes: true, followUp, text });
        return { id, state };
      },
      text: ({ id }, { input }) => `Queued ${id} for ${input.to}.`,
    },
    broadcast: {
      run({ input: { message, scope = "workspace" }, caller }) {
        const receivers = within(scope, caller).filter(
          ({ id, about }) => id !== caller.sender.id && audiences[scope].includes(about.position ?? ""),
        );
        const { reached, full } = mail.broadcast(receivers, {
          from: caller.sender,
          text: message,
          note: `to ${scope}`,
        });
        return { reached: reached.map(({ about }) => about.name), full: full.map(({ about }) => about.name) };
      },
      text: ({ reached, full }) =>
        `Queued for ${listed(reached, namesShown) || "nobody"}.${full.length > 0 ? ` Not for ${listed(full, namesShown)}: inbox full.` : ""}`,
    },
    "messages.queued": {
      run: ({ input }) =>
        mail
          .inbox(findActor(actors, input.who).id)
          .slice(0, queuedShown)
          .flatMap(({ id }) => mail.read(id) ?? []),
      text: (messages) => messages.map((message) => deliveryOf(message).content).join("\n\n") || "None.",
    },
    "messages.watch": {
      run({ send, signal }) {
        return transaction.whenSettled(() => {
          send(mail.recent(200));
          watchers.add(send);
          return untilCancelled(signal, () => watchers.delete(send));
        });
      },
    },
    messages: {
      run: ({ input }) => mail.recent(input.limit),
      text: (envelopes) =>
        table(
          envelopes.map(({ id, at, kind, from, to, state }) => {
            return [timeOfDay(at), id, kind, `${from.name} → ${actors.get(to)?.about.name ?? to}`, state];
          }),
        ) || "No messages yet.",
    },
  };
}
