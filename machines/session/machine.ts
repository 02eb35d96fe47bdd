import { and, assertEvent, assign, emit, not, or, setup, stateIn } from "xstate";
import { refuse } from "../refusal.ts";
import { needsPlan } from "../subagent/kind.ts";
import { applyChange, blockersOf, findCycle, maxTodos, namesGraph, unknownIds } from "./todos.ts";
import type { SessionContext, SessionEffect, SessionEvent, SessionInput } from "./types.ts";

const inTurn = [stateIn("#session.activity.present.working"), stateIn("#session.activity.present.waiting")];

const sessionSetup = setup({
  types: {} as { context: SessionContext; events: SessionEvent; emitted: SessionEffect; input: SessionInput },
  guards: {
    tabHasMain: ({ event }) => "facts" in event && "tabMain" in event.facts && event.facts.tabMain !== null,
    projectHasIntegrator: ({ event }) =>
      "facts" in event && "integrator" in event.facts && event.facts.integrator !== null,
    wantsIntegrator: ({ event }) => event.type === "duty" && event.duty === "integrator",
    wantsStanding: ({ event }) => event.type === "duty" && event.duty === "standing",
    nameIsFree: ({ event }) => event.type === "rename" && !event.facts.taken,
    hasProcess: ({ context }) => context.process !== null,
    isOwnProcess: ({ context, event }) => event.type === "died" && event.pid === context.process?.pid,
    isNewConversation: ({ event }) => event.type === "connected" && event.newConversation,
    // Claude Code calls through short-lived hooks, so its process alone says that it lives.
    keepsConnection: ({ context }) => context.program !== "claude",
    isStash: ({ event }) => event.type === "close" && event.stash,

    showsDialog: ({ event }) => event.type === "report" && event.dialog !== null,
    isWorking: ({ event }) => event.type === "report" && event.activity === "working",
    runFailed: ({ event }) => event.type === "report" && event.activity === "failed",
    wasInterrupted: ({ event }) => event.type === "report" && event.activity === "interrupted",
    hadNoRun: ({ event }) => event.type === "report" && event.activity === "fresh",
    hasChildren: ({ context, event }) => (event.type === "children" ? event.count : context.children) > 0,
    lastChildEnded: ({ event }) => event.type === "children" && event.count === 0,
    isClaude: ({ context }) => context.program === "claude",
    isStopped: ({ context }) => context.turn?.isStopped === true,
    // A hook that was held sends its prompt again.
    beginsAnotherTurn: ({ context, event }) =>
      event.type === "prompt" && (event.prompt === null || event.prompt !== context.turn?.prompt),
    beganThisTurn: ({ context, event }) => event.type === "promptTakenBack" && event.prompt === context.turn?.prompt,

    namesUnknownTodo: ({ context, event }) => event.type === "todo" && unknownIds(context, event.change).length > 0,
    makesCycle: ({ context, event }) =>
      event.type === "todo" && findCycle(applyChange(context, event.change).todos) !== null,
    listIsFull: ({ context, event }) =>
      event.type === "todo" && applyChange(context, event.change).todos.length > maxTodos,
    leavesGraphOpen: ({ context, event }) =>
      event.type === "todo" && namesGraph(applyChange(context, event.change).todos),
    hasChildOfThatName: ({ event }) => event.type === "dispatch" && Boolean(event.facts.namesake),
    gateIsOff: ({ event }) => event.type === "dispatch" && !event.facts.planFirst,
    kindNeedsNoPlan: ({ event }) => event.type === "dispatch" && !needsPlan(event.kind),
    carriesPlan: ({ event }) => event.type === "dispatch" && namesGraph(event.facts.todos),
    ownTodoIsBlocked: ({ event }) =>
      event.type === "dispatch" &&
      event.facts.planFirst &&
      needsPlan(event.kind) &&
      blockersOf(event.facts.todos, event.name).length > 0,
  },
  actions: {
    refuse: emit((_, params: { code: string }) => ({ type: "refuse" as const, ...params })),
    interruptChildren: emit({ type: "children.interrupt" }),
    abortTurn: emit({ type: "turn.abort" }),
    beginTurn: assign(({ event }) => {
      assertEvent(event, "prompt");
      return { turn: { prompt: event.prompt, isStopped: false } };
    }),
    stopAtNextHook: assign({ turn: ({ context }) => ({ prompt: context.turn?.prompt ?? null, isStopped: true }) }),
    forgetTurn: assign({ turn: { prompt: null, isStopped: false } }),
    bind: assign(({ event }) => {
      assertEvent(event, "connected");
      return event.binding;
    }),
    follow: assign(({ event }) => {
      assertEvent(event, "moved");
      return { workspace: event.workspace, tab: event.tab, pane: event.pane };
    }),
    forgetProcess: assign({ process: null, dialog: null }),
    rename: assign(({ event }) => {
      assertEvent(event, "rename");
      return { name: event.name };
    }),
    noteDuty: assign({ dutyReason: ({ event }) => (event.type === "duty" ? event.reason : null) }),
    noteDialog: assign({ dialog: ({ event }) => (event.type === "report" ? event.dialog : null) }),
    countChildren: assign(({ event }) => {
      assertEvent(event, "children");
      return { children: event.count, ...(event.crons !== undefined && { crons: event.crons }) };
    }),
    changeTodos: assign(({ context, event }) =>
      applyChange(context, event.type === "todo" ? event.change : { action: "clear" }),
    ),
  },
}).extend({
  guards: {
    tabIsFree: not("tabHasMain"),
    integratorIsTaken: and(["wantsIntegrator", "projectHasIntegrator"]),
    isExempt: or([
      "gateIsOff",
      "kindNeedsNoPlan",
      stateIn({ role: { main: "integrator" } }),
      stateIn({ role: { main: "standing" } }),
    ]),
    isNotRunning: not("hasProcess"),
    canReturn: and([stateIn({ connection: "left" }), "hasProcess"]),
    isInNet: not(stateIn({ connection: "left" })),
    isClaudeInTurn: and(["isClaude", or(inTurn)]),
    stoppedTurnIsOver: and(["isStopped", not(or(inTurn))]),
  },
});

const role = sessionSetup.createStateConfig({
  initial: "member",
  on: { rename: [{ guard: "nameIsFree", actions: "rename" }, { actions: refuse("name-taken") }] },
  states: {
    member: {
      description: "In the net, and leads nothing.",
      on: {
        promote: [{ guard: "tabIsFree", target: "main" }, { actions: refuse("tab-has-main") }],
        duty: { actions: refuse("not-main") },
      },
    },
    main: {
      description: "The one lead of its tab.",
      initial: "coordinator",
      exit: "noteDuty",
      on: {
        displaced: "member",
        demote: "member",
        leave: "member",
        // Its tab found another main while it was gone, or it came back in another tab.
        connected: { guard: "tabHasMain", target: "member" },
        moved: { guard: "tabHasMain", target: "member" },
        duty: [
          { guard: "integratorIsTaken", actions: refuse("project-has-integrator") },
          { guard: "wantsIntegrator", target: ".integrator", actions: "noteDuty" },
          { guard: "wantsStanding", target: ".standing", actions: "noteDuty" },
          { target: ".coordinator", actions: "noteDuty" },
        ],
      },
      states: {
        coordinator: { description: "Plans, then dispatches." },
        integrator: {
          description: "Minds the project's trains.",
          on: {
            connected: [
              { guard: "tabHasMain", target: "#session.role.member" },
              { guard: "projectHasIntegrator", target: "coordinator" },
            ],
          },
        },
        standing: { description: "On watch over one system, with no end." },
      },
    },
  },
});

const activity = sessionSetup.createStateConfig({
  initial: "present",
  on: { children: { actions: "countChildren" } },
  always: { guard: "stoppedTurnIsOver", actions: "forgetTurn" },
  states: {
    present: {
      initial: "fresh",
      on: {
        report: [
          { guard: "showsDialog", target: ".waiting", actions: "noteDialog" },
          { guard: "isWorking", target: ".working" },
          { guard: "runFailed", target: ".failed" },
          { guard: "wasInterrupted", target: ".interrupted" },
          { guard: "hasChildren", target: ".commanding" },
          { guard: "hadNoRun", target: ".fresh" },
          { target: ".idle" },
        ],
        prompt: { guard: "beginsAnotherTurn", actions: "beginTurn" },
        // Escape needs a pane, and comes too late for a hook whose hold is lifted in the same commit.
        interrupt: [{ guard: "isClaudeInTurn", actions: ["stopAtNextHook", "abortTurn"] }, { actions: "abortTurn" }],
        result: {},
        died: { guard: "isOwnProcess", target: "ended" },
        quit: "ended",
        close: "ended",
        switched: "ended",
        leave: "ended",
      },
      states: {
        fresh: { description: "Has had no turn since it started." },
        working: { on: { promptTakenBack: { guard: "beganThisTurn", target: "interrupted" } } },
        waiting: { description: "Shows a dialog, and waits on the boss.", exit: "noteDialog" },
        commanding: {
          description: "Idle while its subagents work.",
          on: {
            children: { guard: "lastChildEnded", target: "idle", actions: "countChildren" },
            interrupt: { guard: "isClaude", target: "interrupted" },
          },
        },
        idle: { on: { children: { guard: "hasChildren", target: "commanding", actions: "countChildren" } } },
        interrupted: { description: "The boss stopped its turn. Only the boss's words wake it." },
        failed: { description: "Its last run ended in an error." },
      },
    },
    ended: {
      tags: "ended",
      on: {
        connected: { guard: "isInNet", target: "present" },
        join: { guard: "canReturn", target: "present" },
        result: {},
      },
    },
  },
});

const connection = sessionSetup.createStateConfig({
  initial: "linked",
  on: { join: { guard: "isNotRunning", actions: refuse("not-running") } },
  states: {
    linked: {
      initial: "online",
      on: {
        connected: { target: ".online", actions: "bind" },
        died: { guard: "isOwnProcess", target: "gone.died" },
        quit: { target: "gone.quit", actions: "interruptChildren" },
        moved: { actions: "follow" },
        close: [{ guard: "isStash", target: "gone.stashed" }, { target: "gone.closed" }],
        switched: "gone.quit",
        leave: "left",
      },
      states: {
        online: { on: { disconnected: { guard: "keepsConnection", target: "away" } } },
        away: { description: "Its socket is closed, but its process lives." },
      },
    },
    gone: {
      initial: "quit",
      entry: "forgetProcess",
      on: { connected: { target: "linked", actions: "bind" } },
      states: {
        quit: {},
        died: { description: "Its subagents work on, and sb restore brings it back." },
        closed: {},
        stashed: { description: "sb pop brings it back.", on: { drop: "closed" } },
      },
    },
    left: {
      description: "Stays out of the net until it joins again.",
      on: {
        join: { guard: "hasProcess", target: "linked" },
        connected: { actions: "bind" },
        died: { guard: "isOwnProcess", actions: "forgetProcess" },
        switched: { actions: "forgetProcess" },
      },
    },
  },
});

const plan = sessionSetup.createStateConfig({
  initial: "unplanned",
  on: {
    todo: [
      { guard: "namesUnknownTodo", actions: refuse("unknown-todo") },
      { guard: "makesCycle", actions: refuse("todo-cycle") },
      { guard: "listIsFull", actions: refuse("too-many-todos") },
      { guard: "leavesGraphOpen", target: ".planned", actions: "changeTodos" },
      { target: ".unplanned", actions: "changeTodos" },
    ],
    connected: { guard: "isNewConversation", target: ".unplanned", actions: "changeTodos" },
    dispatch: [
      { guard: "hasChildOfThatName", actions: refuse("name-taken") },
      { guard: "ownTodoIsBlocked", actions: refuse("todo-blocked") },
      { guard: "isExempt" },
      { guard: "carriesPlan", target: ".planned" },
      { target: ".unplanned", actions: refuse("plan-first") },
    ],
  },
  states: {
    unplanned: { description: "No open todo names a graph, so workers are refused." },
    planned: {},
  },
});

/** A member and a main are states of one chart, so promotion keeps the actor's id and history. */
export const sessionMachine = sessionSetup.createMachine({
  id: "session",
  type: "parallel",
  context: ({ input }) => ({ ...input, todos: [], nextTodo: 1, children: 0, dialog: null, dutyReason: null }),
  states: { role, activity, connection, plan },
});
