import { dirname, join } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import { Mail, senderOf } from "../../actors/mail/mail.ts";
import { Environments } from "../../actors/presence/environments.ts";
import { Presence } from "../../actors/presence/presence.ts";
import { Sessions } from "../../actors/session/sessions.ts";
import { charts } from "../../machines/charts.ts";
import { theBoss } from "../../machines/message.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import { stages } from "../../machines/tower/run-types.ts";
import { towerServices } from "../../src/tower/services.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

/** Real towers on the real runtime with a manual clock. The test plays each run's pi, so a run costs no process. */
export function playedNet(towerRuns = {}) {
  const { clock, open, database } = bareRuntime(charts);
  const settings = {
    towerRuns: { max: 4, spare: false, everyMilestone: false, turns: 40, minutes: 15, keep: 1000, ...towerRuns },
  };
  const living = new Set();
  let lastPid = 0;
  const newProcess = () => {
    living.add(++lastPid);
    return { pid: lastPid, start: "0" };
  };
  const processes = { isAlive: ({ pid }) => living.has(pid), end: async ({ pid }) => void living.delete(pid) };
  const state = () => dirname(database().location());
  const launcher = {
    start: async () => newProcess(),
    transcriptPath: (actor, name = "session") => join(state(), "agents", actor, name),
    errorOutput: async () => "",
    lastWords: async () => "",
  };

  const net = {
    database,
    clock,
    /** Starts the server, for the first time or again. */
    start() {
      const runtime = open();
      const presence = new Presence(runtime, processes);
      const mail = new Mail(runtime, presence, { messageBytes: 256 * 1024, inbox: 1000 });
      const core = { runtime, presence, mail, processes, launcher, environments: new Environments({}) };
      Object.assign(net, core, towerServices(core, settings, { state: state(), program: () => [] }));
      net.sessions = new Sessions(core, { planFirst: true });
      runtime.start();
      net.runs.start();
    },
    /** Until no commit leads to another. */
    async settle() {
      for (let seen = -1; seen !== net.changes(); ) {
        seen = net.changes();
        for (let tick = 0; tick < 3; tick++) await nextTick();
      }
    },
    changes: () => database().prepare("select total_changes() as count").get().count,
    async pass(minutes) {
      await net.settle();
      clock.advance(minutes * 60_000);
      await net.settle();
    },
    main(name, workspace = "/app") {
      const place = { sessionId: name, transcript: null, cwd: workspace, project: workspace, workspace, tab: null };
      const arrival = { ...place, name, program: "pi", pane: null, process: newProcess(), sharesProcess: false };
      const session = net.sessions.promote(net.sessions.join({ ...arrival, newConversation: false }), "tool");
      return {
        id: session.id,
        call: (kind, text, { reply = false, claims } = {}) =>
          net.towers.deliver(
            { from: senderOf(session), to: net.towers.open(workspace).id, kind, wakes: reply, text },
            { reply, claims },
          ).id,
        inbox: () => net.mail.inbox(session.id).map(({ id }) => net.mail.read(id)),
        quit: () => net.sessions.ask(session.id, { type: "quit" }),
      };
    },
    boss: (desk, text) => net.mail.send({ from: theBoss, to: desk.id, kind: "message", wakes: true, text }).id,
    tower: (workspace = "/app") => net.towers.known(workspace),
    /** The names of the desks whose runs wait for their pi. */
    async starting() {
      await net.settle();
      return waiting().map(({ context }) => context.deskName);
    },
    /** Connects as the pi of a run that waits for one. */
    async run(deskName) {
      await net.settle();
      const found = waiting().find(({ context }) => !deskName || context.deskName === deskName);
      if (!found) throw new Error(`no run is starting${deskName ? ` for ${deskName}` : ""}`);
      const { id, context } = found;
      const now = () => net.runs.get(id);
      const kind = () => net.presence.kindOf(now());
      const read = [];
      kind().arrived(found, { run: stages.assigned, process: context.process });
      net.presence.attach(now(), { close() {}, push: (topic, data) => topic === "messages" && read.push(...data) });
      await net.settle();
      return {
        id,
        now,
        get text() {
          return read.map(({ content }) => content).join("\n");
        },
        reply: (to, text, basis) => net.exchange.reply(now(), to, text, basis),
        send: (letter) => net.exchange.send(now(), letter),
        /** Ends a turn without a tool call, having read all that it was sent. */
        async settles(activity = "idle", said = "") {
          net.runs.turnEnded(id, said);
          net.mail.settle(
            id,
            read.map((delivery) => delivery.id),
            "delivered",
          );
          kind().report(now(), { activity, dialog: null });
          await net.settle();
        },
        async done(note = null, wakeAfter = null) {
          net.runs.finish(now(), { note, wakeAfter });
          net.runs.turnEnded(id, "");
          await net.settle();
        },
        async dies() {
          living.delete(context.process.pid);
          net.presence.check(id);
          await net.settle();
        },
      };
    },
  };
  const waiting = () => net.runtime.actors.living(runChart).filter(({ active }) => active.has("live.starting"));
  net.start();
  return net;
}
