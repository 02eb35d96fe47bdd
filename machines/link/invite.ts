import { assertEvent, assign, emit, setup } from "xstate";
import type { Chart, JobFailed, RuntimeEffect } from "../chart.ts";
import { described } from "../describe.ts";
import { refuse } from "../refusal.ts";
import { inviteMs } from "./limits.ts";

export interface InviteInput {
  /** The team's actor. */
  parent: string;
  teamName: string;
  /** What the relay knows it by. Its secret and its words lie apart. */
  slot: string;
  expiresAt: number;
  /** The only device that it lets in. An id is the hash of its keys, so it does what the safety words do. */
  pinned: string | null;
}

export interface InviteContext extends InviteInput {
  joiner: { device: string; name: string } | null;
  failure: string | null;
}

export type InviteEvent =
  | JobFailed
  | { type: "knock"; joiner: InviteContext["joiner"] }
  | { type: "pick"; facts: { right: boolean; online: boolean } }
  | { type: "admitted" | "cancel" | "timedOut" };

export type InviteEffect = RuntimeEffect | { type: "joiner.admit" } | { type: "invite.close" };

export const inviteMachine = setup({
  types: {} as { context: InviteContext; events: InviteEvent; emitted: InviteEffect; input: InviteInput },
  guards: {
    isGenuine: ({ event }) => event.type === "knock" && event.joiner !== null,
    isPinnedDevice: ({ context, event }) => event.type === "knock" && event.joiner?.device === context.pinned,
    isPinned: ({ context }) => Boolean(context.pinned),
    areOtherWords: ({ event }) => event.type === "pick" && !event.facts.right,
    relayIsAway: ({ event }) => event.type === "pick" && !event.facts.online,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    armExpiry: emit({ type: "timer.set", name: "expiry", ms: inviteMs, event: { type: "timedOut" } }),
    clearExpiry: emit({ type: "timer.clear", name: "expiry" }),
    admitJoiner: emit({ type: "joiner.admit" }),
    closeInvite: emit({ type: "invite.close" }),
    noteJoiner: assign(({ event }) => {
      assertEvent(event, "knock");
      return { joiner: event.joiner };
    }),
    noteFailure: assign({ failure: ({ event }) => (event.type === "job.failed" ? event.reason : null) }),
  },
}).createMachine({
  id: "invite",
  context: ({ input }) => ({ ...input, joiner: null, failure: null }),
  initial: "valid",
  on: { pick: { actions: refuse("nobody-waits") } },
  states: {
    valid: {
      initial: "open",
      entry: "armExpiry",
      exit: "clearExpiry",
      on: { cancel: "ended.cancelled", timedOut: "ended.expired" },
      states: {
        open: {
          on: {
            knock: [
              { guard: "isPinnedDevice", target: "#invite.admitting", actions: "noteJoiner" },
              { guard: "isPinned", target: "#invite.ended.otherDevice" },
              { guard: "isGenuine", target: "knocked", actions: "noteJoiner" },
              { target: "#invite.ended.forged" },
            ],
          },
        },
        knocked: {
          description: "A device used it, and the boss has yet to pick its safety words.",
          on: {
            pick: [
              { guard: "areOtherWords", target: "#invite.ended.wrongWords", actions: refuse("wrong-words") },
              { guard: "relayIsAway", actions: refuse("relay-away") },
              { target: "#invite.admitting" },
            ],
          },
        },
      },
    },
    admitting: {
      entry: "admitJoiner",
      on: { admitted: "ended.used", "job.failed": { target: "ended.failed", actions: "noteFailure" } },
    },
    ended: {
      tags: "ended",
      initial: "used",
      entry: "closeInvite",
      states: { used: {}, wrongWords: {}, forged: {}, otherDevice: {}, cancelled: {}, expired: {}, failed: {} },
    },
  },
});

export const inviteChart: Chart<InviteContext, InviteEvent, InviteEffect, InviteInput> = {
  name: "link-invite",
  machine: inviteMachine,
  bossEvents: { cancel: "End it, and turn away the device that waits" },
  describe: ({ context: { parent, teamName, joiner }, active }) =>
    described({
      name: `invite to ${teamName}`,
      parent,
      attention: active.has("valid.knocked")
        ? {
            kind: "question",
            text: `A device that calls itself ${joiner?.name} asks to join ${teamName}. Pick its owner's safety words in sb link requests, or on the page.`,
            options: [{ label: "Turn away", event: "cancel" }],
          }
        : null,
    }),
  explain(code) {
    if (code === "wrong-words") return "those are not the joiner's words, so the invite is ended. Make a new one.";
    if (code === "relay-away") return "the relay cannot be reached. Try again once sb link shows the team online.";
    return "nobody waits on that invite. See: sb link requests";
  },
};
