import { expect, test } from "vitest";
import { Absentees } from "../../actors/hosts/absentees.ts";
import { Closings } from "../../actors/hosts/closings.ts";
import { playedNet } from "../tower/played-net.ts";

test("a pi without a session file is neither stashed nor offered for a restore", () => {
  const net = playedNet();
  const openings = { of: () => undefined };
  const absentees = new Absentees(net, openings);
  const lead = net.runtime.actors.get(net.main("lead").id);
  expect(() => new Closings(net, openings).closeAll("app", [lead], { stash: true })).toThrow(
    "lead keeps no session file",
  );
  net.sessions.ask(lead.id, { type: "died", pid: lead.about.process.pid });
  expect(net.runtime.actors.get(lead.id).active).toContain("connection.gone.died");
  expect(absentees.lost()).toEqual({ latest: [], earlier: [] });
});
