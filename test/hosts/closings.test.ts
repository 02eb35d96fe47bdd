import { expect, test } from "vitest";
import { Closings } from "../../actors/hosts/closings.ts";
import { theBoss, theNet } from "../../machines/message.ts";
import { playedNet } from "../tower/played-net.ts";

test("a close waits for a queued message only if that will wake the session", () => {
  const net = playedNet();
  const closings = new Closings(net, { of: () => undefined, openerOf: () => null });
  const blockersOf = (name, activity, from) => {
    const { id } = net.main(name);
    net.sessions.ask(id, { type: "report", activity, dialog: null });
    net.mail.post({ to: id, from, kind: "message", text: "Hello", wakes: true });
    return closings.close(net.runtime.actors.get(id), null).context.blockers;
  };
  expect(blockersOf("rested", "idle", theNet)).toEqual(["a queued message"]);
  expect(blockersOf("called", "interrupted", theBoss)).toEqual(["a queued message"]);
  expect(blockersOf("stopped", "interrupted", theNet)).toEqual([]);
});

test("the pane of a pi that the user has suspended outlasts its tab's closing", async () => {
  const net = playedNet();
  const [suspended, inFront] = ["suspended", "in front"].map((name) => {
    const session = net.runtime.actors.get(net.main(name).id);
    const { workspace, tab } = session.context;
    net.sessions.move(session, { workspace, tab, pane: { host: "tmux:/a", id: name, terminal: name, tabLabel: null } });
    return net.runtime.actors.get(session.id);
  });
  const closed = [];
  const panes = {
    isInBackground: async ({ pid }) => pid === suspended.context.process.pid,
    close: async ({ id }) => closed.push(id),
  };
  const closings = new Closings(net, { of: () => undefined, openerOf: () => null }, panes);
  await closings.settled(
    closings.closeAll("app", [suspended, inFront], { stash: false }),
    new AbortController().signal,
  );
  expect(closed).toEqual(["in front"]);
  expect(net.processes.isAlive(suspended.context.process)).toBe(false);
});
