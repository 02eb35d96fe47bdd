import { assertEvent, assign, emit, setup } from "xstate";
import type { Attention, Chart, ChartState, RuntimeEffect } from "../chart.ts";
import { described, dismissal } from "../describe.ts";
import { refuse } from "../refusal.ts";
import { type Alarm, alarmText } from "./alarms.ts";
import { leavingMs } from "./limits.ts";

const alarmsKept = 20;

export interface TeamInput {
  /** The id that its roster proves. */
  team: string;
  name: string;
  folder: string;
  /** Its relay's addresses, with commas between. */
  relay: string;
  founder: boolean;
}

export interface TeamContext extends TeamInput {
  epoch: number;
  alarms: readonly Alarm[];
  /** Why this computer is out. */
  reason: string | null;
}

/** What the checked roster says now. */
export interface Standing {
  name: string;
  epoch: number;
  admin: boolean;
}

export type TeamEvent =
  | ({ type: "welcomed" | "roster" } & Standing)
  | { type: "presented" | "knocked" | "lineLost" | "removed" | "timedOut" | "dismiss" }
  | { type: "refused" | "unreachable"; reason: string }
  | ({ type: "alarm" } & Alarm)
  | { type: "manage"; act: string }
  | { type: "moved"; relay: string }
  | { type: "leave"; force: boolean; facts: { lastAdmin: boolean } };

export type TeamEffect = RuntimeEffect | { type: "team.drop" };

/** Nobody waits on the command any more, so the queue tells the boss. */
const shutOut = { target: "#team.outside.shutOut", actions: "noteReason" } as const;

export const teamMachine = setup({
  types: {} as { context: TeamContext; events: TeamEvent; emitted: TeamEffect; input: TeamInput },
  guards: {
    isAdmin: ({ event }) => "admin" in event && event.admin,
    isForced: ({ event }) => event.type === "leave" && event.force,
    isLastAdmin: ({ event }) => event.type === "leave" && event.facts.lastAdmin,
    isNewAlarm: ({ context, event }) =>
      event.type === "alarm" && !context.alarms.some(({ code, who }) => code === event.code && who === event.who),
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    dropTeam: emit({ type: "team.drop" }),
    armFarewell: emit({ type: "timer.set", name: "leaving", ms: leavingMs, event: { type: "timedOut" } }),
    clearFarewell: emit({ type: "timer.clear", name: "leaving" }),
    noteStanding: assign(({ event }) => {
      assertEvent(event, ["welcomed", "roster"]);
      return { name: event.name, epoch: event.epoch };
    }),
    noteReason: assign({ reason: ({ event }) => ("reason" in event ? event.reason : "an admin removed it") }),
    noteAlarm: assign(({ context, event }) => {
      assertEvent(event, "alarm");
      return { alarms: [...context.alarms, { code: event.code, who: event.who }].slice(-alarmsKept) };
    }),
    noteRelay: assign(({ event }) => {
      assertEvent(event, "moved");
      return { relay: event.relay };
    }),
    clearAlarms: assign({ alarms: [] }),
  },
}).createMachine({
  id: "team",
  context: ({ input }) => ({ ...input, epoch: 0, alarms: [], reason: null }),
  initial: "entering",
  on: { manage: { actions: refuse("not-in") }, moved: { actions: "noteRelay" } },
  states: {
    entering: {
      initial: "calling",
      on: {
        welcomed: [
          { guard: "isAdmin", target: ["in.role.admin", "in.connection.online"], actions: "noteStanding" },
          { target: "in.connection.online", actions: "noteStanding" },
        ],
        refused: { target: "outside.ended", actions: "noteReason" },
        leave: "outside.ended",
      },
      states: {
        calling: {
          description: "No relay has seen the token or the invite.",
          on: {
            presented: "presented",
            unreachable: { target: "#team.outside.ended", actions: "noteReason" },
            // The server was restarted, and may have presented it just before.
            lineLost: "unconfirmed",
          },
        },
        presented: { on: { knocked: "waiting", unreachable: "unconfirmed", lineLost: "unconfirmed" } },
        unconfirmed: {
          description: "The relay may have spent the token or the invite, so an outage is waited out.",
          on: { knocked: "waiting", refused: shutOut },
        },
        waiting: {
          description: "The inviter has yet to pick the safety words.",
          on: { refused: shutOut },
        },
      },
    },
    in: {
      type: "parallel",
      on: {
        removed: { target: "outside.shutOut", actions: "noteReason" },
        leave: [
          { guard: "isForced", target: "outside.ended" },
          { guard: "isLastAdmin", actions: refuse("last-admin") },
          { target: "leaving" },
        ],
      },
      states: {
        role: {
          initial: "member",
          states: {
            member: {
              on: {
                roster: [{ guard: "isAdmin", target: "admin", actions: "noteStanding" }, { actions: "noteStanding" }],
                manage: { actions: refuse("not-admin") },
              },
            },
            admin: {
              on: {
                roster: [
                  { guard: "isAdmin", actions: "noteStanding" },
                  { target: "member", actions: "noteStanding" },
                ],
                manage: {},
              },
            },
          },
        },
        connection: {
          initial: "offline",
          states: { offline: { on: { welcomed: "online" } }, online: { on: { lineLost: "offline" } } },
        },
        watch: {
          initial: "quiet",
          on: { alarm: { guard: "isNewAlarm", target: ".alarmed", actions: "noteAlarm" } },
          states: {
            quiet: {},
            alarmed: {
              description: "The relay misbehaved or refused, and the boss has not dismissed that.",
              on: { dismiss: { target: "quiet", actions: "clearAlarms" } },
            },
          },
        },
      },
    },
    leaving: {
      description: "Hears nobody, and tells the team once the relay can be reached.",
      entry: "armFarewell",
      exit: "clearFarewell",
      on: {
        removed: "outside.ended",
        timedOut: "outside.ended",
        leave: { guard: "isForced", target: "outside.ended" },
      },
    },
    outside: {
      initial: "shutOut",
      entry: "dropTeam",
      states: {
        shutOut: { description: "Removed, or never let in.", on: { dismiss: "ended" } },
        ended: { tags: "ended" },
      },
    },
  },
});

export const shutOutText = ({ name, reason }: TeamContext): string =>
  `This computer is not in team ${name}: ${reason}.`;

function attentionOf({ context, active }: ChartState<TeamContext>): Attention | null {
  if (active.has("outside.shutOut")) return { kind: "failed", text: shutOutText(context), options: dismissal };
  if (!active.has("in.watch.alarmed")) return null;
  const text = `Team ${context.name}: ${context.alarms.map(alarmText).join(" ")}`;
  return { kind: "failed", text, options: dismissal };
}

export const teamChart: Chart<TeamContext, TeamEvent, TeamEffect, TeamInput> = {
  name: "link-team",
  machine: teamMachine,
  bossEvents: { dismiss: "Clear its alarms, or the notice that this computer is out" },
  describe: (state) => described({ name: `team ${state.context.name}`, attention: attentionOf(state) }),
  keys: ({ context, active }) => (active.has("outside") ? [] : [`team:${context.team}`]),
  explain(code, { context: { name } }) {
    if (code === "not-admin") return `only an admin of ${name} may do that. Ask one; sb link lists them.`;
    if (code === "not-in") return `this computer is not a member of ${name} now. See: sb link`;
    return `this computer is the last admin of ${name}. Make another one with sb link role, or add --force.`;
  },
};
