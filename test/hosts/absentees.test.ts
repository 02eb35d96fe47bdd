import { expect, test } from "vitest";
import { Absentees } from "../../actors/hosts/absentees.ts";
import { Closings } from "../../actors/hosts/closings.ts";
import { Openings } from "../../actors/hosts/openings.ts";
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

/** A main that a tower has opened, with a session file, in the stash. No pi ever joins by itself. */
async function stashedMain(files) {
  const net = playedNet();
  const openings = new Openings(net, {
    ...{ sessions: net.sessions, folders: { check: async () => "settled" }, reportFailure() {} },
    settings: { openedMains: { perTower: 1, perSender: 1 } },
  });
  const absentees = new Absentees(net, openings, (path) => files.has(path));
  const opener = net.towers.open("/app").id;
  const { id: opening } = openings.open({ workspace: "/app", opener, label: "lead", request: null, headless: true });
  await net.settle();
  const { process } = net.runtime.actors.get(opening).context;
  const arrival = { sessionId: "one", transcript: "/one.jsonl", cwd: "/app", project: "/app", program: "pi", process };
  const session = openings.admit(net.runtime.actors.get(opening), { ...arrival, pane: null });
  net.sessions.ask(session.id, { type: "close", stash: true });
  await net.settle();
  return {
    net,
    openings,
    absentees,
    session,
    pop: () => absentees.bringBack(absentees.stashed(), { environment: {} }),
  };
}

test("a pop fails for a session whose file was deleted, and a drop is refused while a pop is under way", async () => {
  const files = new Set(["/one.jsonl"]);
  const { net, absentees, pop } = await stashedMain(files);
  files.clear();
  expect(await pop()).toMatchObject([{ failure: "its session file /one.jsonl is gone" }]);

  files.add("/one.jsonl");
  const popped = pop();
  expect(() => absentees.drop(absentees.stashed())).toThrow("sb pop is bringing lead back");
  await net.pass(2);
  await popped;
  absentees.drop(absentees.stashed());
  expect(absentees.stashed()).toEqual([]);
});

test("a main that a tower opened is still one when its host resumes it", async () => {
  const { net, openings, session } = await stashedMain(new Set());
  net.sessions.join(session.context);
  expect([openings.openerOf(session.id), openings.wasOpenedByTower(session.id)]).toEqual([null, true]);
});
