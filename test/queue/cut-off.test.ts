import { expect, test } from "vitest";
import { reportCutOff } from "../../actors/queue/cut-off.ts";
import { Items } from "../../actors/queue/items.ts";
import { playedNet } from "../tower/played-net.ts";

function netWithQueue(comesBackByItself = () => false) {
  const net = playedNet();
  const items = new Items(net.runtime);
  reportCutOff(net.runtime, items, comesBackByItself);
  let pid = 100;
  const join = (name, more) =>
    net.sessions.join({
      ...{ name, sessionId: name, transcript: `/${name}.jsonl`, cwd: "/app", project: "/app", workspace: "/app" },
      ...{ program: "pi", tab: null, pane: null, process: { pid: ++pid, start: "0" }, sharesProcess: false, ...more },
    });
  function ends(name, report, { event = "died", ...more } = {}) {
    const { id } = join(name, more);
    net.sessions.ask(id, { type: "report", activity: "working", dialog: null, ...report });
    return net.sessions.ask(id, { type: event, pid });
  }
  return { net, join, ends, texts: () => items.open().map(({ id }) => items.request(id).text) };
}

test("a session that dies with work unfinished calls the boss, until it is back or forgotten", () => {
  const { net, join, ends, texts } = netWithQueue();
  const lead = ends("lead");
  const asker = ends("asker", { dialog: "Which way?" }, { program: "claude" });
  expect(texts()).toEqual([
    expect.stringContaining(`"lead" died while it worked. Bring it back with: sb restore ${lead.id}\n`),
    '"asker" died while it waited for an answer. Start it again in /app.',
  ]);
  join("lead");
  net.runtime.transaction.atomically(() => net.runtime.forget(asker));
  expect(texts()).toEqual([]);
});

test("none does that was idle, that quit, or that a program or a box's unit answers for", () => {
  const { net, ends, texts } = netWithQueue((id) => net.runtime.actors.get(id).about.name === "unit");
  ends("idle", { activity: "idle" });
  ends("quitter", {}, { event: "quit" });
  ends("sdk", {}, { sharesProcess: true });
  ends("unit");
  expect(texts()).toEqual([]);
});
