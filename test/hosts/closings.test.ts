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
