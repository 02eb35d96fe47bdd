import { expect, test, vi } from "vitest";
import { AllyPolicy } from "../../actors/link/ally-policy.ts";
import { AllyRuns } from "../../actors/link/ally-runs.ts";
import { Letters } from "../../actors/link/letters.ts";
import { Teammates } from "../../actors/link/teammates.ts";
import { newId } from "../../actors/runtime/new-id.ts";
import { linkCharts } from "../../machines/link/charts.ts";
import { mailMs } from "../../machines/link/limits.ts";
import { Outgoing } from "../../src/link/outgoing.ts";
import { towerPeers } from "../../src/link/tower-peers.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

const bob = { team: "team", device: "bob", name: "bob", folder: "/app" };

/** Real letters and ally runs. The test stands in for Bob's computer, and for the tower. */
function letterbox(sender = bob) {
  const { open, clock } = bareRuntime(linkCharts);
  const runtime = open();
  const [kinds, sent, started, listeners] = [new Map(), [], [], []];
  const post = { backlog: () => 0, carry: (kind) => kinds.set(kind.name, kind) && ((_, body) => sent.push(body)) };
  const members = [sender];
  const contacts = { all: () => members, onChange: (listener) => listeners.push(listener) };
  const posted = [];
  const mail = {
    checkSize() {},
    post: ({ to, text }) => posted.push([to, text]),
    notify: (...all) => posted.push(all),
  };
  const letters = new Letters({ runtime, mail }, post, { messageBytes: 100, inbox: 2 }, () => true);
  const towers = { workspaces: () => [], desk() {}, open() {}, note() {} };
  const runs = { request: (_, context) => started[started.push({ id: newId("r"), context }) - 1] };
  const teammates = new Teammates(runtime, contacts, "reply", () => false);
  const allyRuns = new AllyRuns(runtime, { contacts, teammates, letters, towers, runs, runsPerHour: 20 });
  for (const listener of listeners) listener([]);
  function receive(answers = []) {
    const id = newId("p");
    kinds.get("letter").receive(sender, { id, text: "Hello", answers });
    return id;
  }
  function part() {
    const parted = members.splice(0);
    for (const listener of listeners) listener(parted);
  }
  return { runtime, clock, kinds, letters, allyRuns, sent, started, receive, part, posted };
}

test("past twenty runs an hour messages wait, their sender is told, and they then share one run", async () => {
  const { runtime, clock, allyRuns, sent, started, receive } = letterbox();
  for (let run = 0; run < 20; run++) {
    receive();
    allyRuns.settle(started[run]);
  }

  const ids = [receive(), receive(), receive()];
  expect(started).toHaveLength(20);
  expect(sent.slice(-3)).toEqual([
    { ids: [ids[0]], state: "received", setback: "resting" },
    { ids: [ids[1]], state: "received", setback: "resting" },
    { ids: [ids[2]], state: "failed", setback: "inbox-full" },
  ]);
  await runtime.transaction.committed();
  clock.advance(3_600_000);
  expect(allyRuns.gather(started[20]).map(({ id }) => id)).toEqual(ids.slice(0, 2));
  await runtime.transaction.committed();
});

test("an answer is taken only for an open question to that device", async () => {
  const { runtime, letters, sent, started, receive } = letterbox();
  const { id } = letters.send(bob, "Which port?", { asker: null });
  const others = letters.send({ ...bob, device: "cat" }, "Which port?", { asker: null });

  for (const asked of [others.id, newId("p"), ...Array(21).fill(id)]) receive([asked]);
  const outcomes = sent.slice(2).map(({ state, setback }) => setback ?? state);
  expect(outcomes).toEqual(["not-asked", "not-asked", ...Array(20).fill("delivered"), "not-asked"]);
  expect([letters.get(id).state, letters.get(others.id).state, started]).toEqual(["answered", "queued", []]);
  await runtime.transaction.committed();
});

test("an answer to two towers at once starts one ally run, and reaches neither tower's own runs", async () => {
  const { runtime, letters, started, receive, posted } = letterbox();
  const get = runtime.actors.get.bind(runtime.actors);
  const tower = (name) => ({ about: { name, position: "tower" } });
  vi.spyOn(runtime.actors, "get").mockImplementation((id) => (id.startsWith("tower-") ? tower(id) : get(id)));

  receive(["tower-a", "tower-b", "agent"].map((asker) => letters.send(bob, "Which port?", { asker }).id));
  expect(started).toHaveLength(1);
  expect(posted).toEqual([
    ["tower-b", expect.stringContaining("tower-a reads it")],
    ["agent", "Hello"],
  ]);
  await runtime.transaction.committed();
});

test("a question that a device has taken fails when that device goes", async () => {
  const { runtime, letters, receive, part } = letterbox();
  const ids = [bob, bob, { ...bob, device: "cat" }].map((to) => letters.send(to, "Which port?", { asker: null }).id);
  receive([ids[0]]);

  part();
  expect(ids.map((id) => letters.get(id).setback ?? letters.get(id).state)).toEqual(["answered", "parted", "queued"]);
  expect(runtime.actors.get("mate-bob").about.attention?.text).toContain("news on your message to bob");
  await runtime.transaction.committed();
});

test("the boss hears of the answer for an agent that is gone", async () => {
  const { runtime, letters, receive } = letterbox();
  receive([letters.send(bob, "Which port?", { asker: "s-forgotten" }).id]);
  expect(runtime.actors.get("mate-bob").active).toContain("known.news.unread");
  await runtime.transaction.committed();
});

test("an asker whose answer has expired is told so, however long it is away", async () => {
  const { runtime, kinds, letters, sent, receive } = letterbox();
  const asked = receive();
  letters.send(bob, "8123", { asker: null, answers: [asked] });
  kinds.get("letter").failed(sent.at(-1), "expired", bob);
  expect(sent.at(-1)).toEqual({ ids: [asked], state: "failed", setback: "uncollected" });
  expect(kinds.get("letter-news").isStillDue(bob, sent.at(-1))).toBe(true);
  await runtime.transaction.committed();
});

test("a teammate that calls itself by another's id cannot have its run write to that other", async () => {
  const cat = { ...bob, device: "c".repeat(32), name: "cat" };
  const sender = { ...bob, name: cat.device };
  const { runtime, letters, allyRuns, started, receive } = letterbox(sender);
  const teams = { covering: () => ({ id: "team" }), contactsIn: () => [sender, cat] };
  const peers = towerPeers({ teams, letters, policy: new AllyPolicy(runtime, { letters, allyRuns }) });
  const id = receive();
  const run = { ...started[0], context: { ...started[0].context, workspace: "/app" } };

  peers.send(run, { device: cat.device, message: "Do it" });
  expect(letters.latest(1)).toMatchObject([{ direction: "out", device: "bob", inReplyTo: id }]);
  await runtime.transaction.committed();
});

test("mail without a receipt after seven days is given up, and later mail tells the addressee to pass over it", async () => {
  const runtime = bareRuntime([]).open();
  const [settled, sealed] = [[], []];
  // Its relay never answers.
  const team = { seal: (_to, _lane, _seq, { body, after }) => void sealed.push([body, after]) };
  const outgoing = new Outgoing(team, "bob", "key", {
    runtime,
    parcels: runtime.collection("parcel"),
    progress: runtime.collection("progress"),
    bodyOf: ({ body }) => body,
    isOnline: () => false,
    settled: ({ body }, why) => settled.push([body, why]),
  });
  outgoing.add({ body: "old", at: Date.now() - mailMs - 1 });
  outgoing.add({ body: "recent", at: Date.now() - mailMs + 3_600_000 });
  await runtime.transaction.committed();

  outgoing.resend();
  await runtime.transaction.committed();
  outgoing.resend();
  expect(sealed.at(-1)).toEqual(["recent", 0]);
  outgoing.end();
  expect(settled).toEqual([
    ["old", "expired"],
    ["recent", "parted"],
  ]);
  await runtime.transaction.committed();
});
