import { EventEmitter } from "node:events";
import { expect, onTestFinished, test, vi } from "vitest";
import { undone } from "../../machines/context-change.ts";
import { edited, emptyLine, keysOf } from "../../machines/operate/line.ts";
import { mostUnrest, remoteChart, remoteMachine } from "../../machines/operate/remote.ts";
import { operateMachine, operateSessionChart } from "../../machines/operate/session.ts";
import { Sightings } from "../../src/link/sightings.ts";
import { answersFrom } from "../../src/operate/answers.ts";
import { Audit } from "../../src/operate/audit.ts";
import { Remote } from "../../src/operate/remote.ts";
import { Secrets } from "../../src/operate/secrets.ts";
import { services } from "../../src/operate/services.ts";
import { pieceBytes, sessionKeyPair, Tunnel } from "../../src/operate/tunnel.ts";
import { workspaceName } from "../../src/protocol/glance.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { explore } from "../support/reach.ts";
import { loneOperator } from "./lone-operator.ts";

const input = { team: "t", device: "d", name: "ann" };

test("every state of a session and of a box is reached", () => {
  const granted = { barred: null, isMember: true, rights: "own" };
  const standings = [
    granted,
    { ...granted, barred: "no" },
    { ...granted, isMember: false },
    { ...granted, rights: "" },
  ];
  const checks = standings.flatMap((facts) => ["admit", "check"].map((type) => ({ type, facts })));
  const plain = (...types) => types.map((type) => ({ type, reason: "why" }));
  expect(
    explore(operateMachine, { input, events: [...checks, ...plain("hangUp", "lost", "cutOff")] }).unreached,
  ).toEqual([]);
  const events = [
    { type: "invited", facts: { isWanted: false } },
    ...plain("barred", "broke", "wanted", "accepted", "restless"),
  ];
  expect(explore(remoteMachine, { input, events }).unreached).toEqual([]);
});

test("a box that keeps changing its word is ignored for a while, and writes no more to the journal", async () => {
  const bare = bareRuntime([remoteChart]);
  const runtime = bare.open();
  runtime.start();
  const remote = new Remote({ id: "t", nameOf: () => "box" }, "d", { runtime });
  for (let round = 0; round < mostUnrest.steps; round++) {
    for (const barred of [null, `no ${round}`]) remote.hear({ type: "standing", barred });
    remote.tell({ type: "gone", reason: "offline" });
  }
  await runtime.transaction.committed();
  expect(
    runtime
      .history(remote.actor.seq, 1000)
      .map(({ event }) => event)
      .slice(mostUnrest.steps + 1),
  ).toEqual(["restless"]);
  expect((await remote.refusal()).message).toContain("too often");
  bare.clock.advance(mostUnrest.ms);
  await runtime.transaction.committed();
  remote.hear({ type: "standing", barred: null });
  await runtime.transaction.committed();
  expect(remote.actor.configuration.leaves).toEqual(["ready"]);
});

test("the audit log is bounded, and reading pushes out neither a change nor another controller's entries", async () => {
  const runtime = bareRuntime([operateSessionChart]).open();
  const audit = new Audit(runtime, 3);
  const facts = { barred: null, isMember: true, rights: "own" };
  const request = (device, kind, target) =>
    runtime.ask(operateSessionChart, device, {
      type: "request",
      command: kind,
      target,
      facts: { ...facts, kind, lacks: null, text: null },
    });
  runtime.transaction.atomically(() => {
    for (const device of ["other", "busy"]) {
      runtime.create(operateSessionChart, device, { ...input, device });
      runtime.ask(operateSessionChart, device, { type: "admit", facts });
    }
    for (const kind of ["act", "watch"]) for (const target of "12345") request("busy", kind, target);
  });
  await runtime.transaction.committed();
  expect(audit.latest(100).map(({ device, act, target }) => `${device} ${act} ${target}`)).toEqual([
    "other open null",
    ...["act", "watch"].flatMap((act) => [3, 4, 5].map((target) => `busy ${act} ${target}`)),
  ]);
});

test.each([
  ["ls\x1b[H!", "!|ls"],
  ["ab😀\x1b[D\x7f", "a|😀"],
  ["one two \x17three", "one three|"],
  ["abc\x01\x1b[C\x1b[3~\x0b", "a|"],
  ["abc\x1b[D\x15\x05d", "cd|"],
  ["abc\x03", "|"],
  ["\x1b[200~a\r\nb\x1b[2J\x07\x1b[201~c", "a\nb[2Jc|"],
  ["a\x07\x1a\x04\t\x1bb\x1b[15~\x9b", "a|"],
])("the keys %j leave the line %j", (keys, line) => {
  const { before, after } = [...keysOf(keys)].reduce(edited, emptyLine);
  expect(`${before}|${after}`).toBe(line);
});

function tunnels(controllersView = {}) {
  const parties = { session: "s", team: "t", controller: "c", box: "b" };
  const [ours, theirs] = [sessionKeyPair(), sessionKeyPair()];
  const end = (own, other, view) => {
    const log = { frames: [], heard: [], broke: 0 };
    const ports = {
      mostBytes: 4 * pieceBytes,
      carry: (frame) => log.frames.push(frame),
      hear: (message) => log.heard.push(message.toString()),
      broke: () => log.broke++,
    };
    return Object.assign(log, { own, tunnel: new Tunnel({ ...parties, ...view }, own, other.publicKey, ports) });
  };
  const [from, to] = [end(ours, theirs, controllersView), end(theirs, ours)];
  for (const text of ["first", "second"]) from.tunnel.send(Buffer.from(text));
  return { from, to, first: from.frames[0], second: from.frames[1] };
}

test("a session's messages are sealed, arrive once, and may be longer than a frame", () => {
  const { from, to, first } = tunnels();
  const long = "x".repeat(2.5 * pieceBytes);
  from.tunnel.send(Buffer.from(long));
  for (const frame of [first, ...from.frames, first]) to.tunnel.receive(frame);
  expect([to.heard, to.broke, from.frames.length]).toEqual([["first", "second", long], 0, 5]);
  expect(first.sealed.includes("first")).toBe(false);
  expect(from.own.secretKey.every((byte) => byte === 0)).toBe(true);
  from.tunnel.send(Buffer.alloc(5 * pieceBytes));
  for (const frame of from.frames) to.tunnel.receive(frame);
  expect([to.heard.length, to.broke]).toEqual([3, 1]);
});

test.each([
  ["follows a lost one", ({ second }) => second],
  ["is renumbered", ({ second }) => ({ ...second, number: 1 })],
  ["is altered", ({ first }) => ({ ...first, sealed: Buffer.concat([first.sealed, Buffer.of(0)]) })],
  ["comes from another session", () => tunnels().first],
  ["is sent back", ({ to }) => to.tunnel.send(Buffer.from("own")) ?? to.frames[0]],
])("a frame that %s ends the session", (_, frameOf) => {
  const pair = tunnels();
  pair.to.tunnel.receive(frameOf(pair));
  pair.to.tunnel.receive(pair.first);
  expect([pair.to.heard, pair.to.broke]).toEqual([[], 1]);
});

test("ends that disagree on who they are share no key", () => {
  const { to, first } = tunnels({ controller: "another" });
  to.tunnel.receive(first);
  expect([to.heard, to.broke]).toEqual([[], 1]);
});

function fakeTimers() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
}

test("a quiet session lives on its pulses, and ends after 30 seconds without one", () => {
  fakeTimers();
  const { from, to } = tunnels();
  for (let pulse = 0; pulse < 2; pulse++) {
    vi.advanceTimersByTime(10_000);
    for (const frame of from.frames) to.tunnel.receive(frame);
  }
  vi.advanceTimersByTime(29_000);
  expect([to.heard, to.broke]).toEqual([["first", "second"], 0]);
  vi.advanceTimersByTime(1000);
  expect(to.broke).toBe(1);
});

test.each([0, 1, 2])("two devices meet although the relay drops envelope %i of their greeting", (lost) => {
  fakeTimers();
  const onTheWay = [];
  const ends = ["a", "b"].map((from, index) => {
    const news = new EventEmitter();
    const seal = (_to, _lane, seq, payload) => ({ header: { from, seq }, payload });
    const line = { send: ({ envelope }) => onTheWay.push([1 - index, envelope]) };
    const team = { online: true, isIn: true, others: ["ba"[index]], seal, line };
    return { news, team, sightings: new Sightings(null, { news }) };
  });
  let count = 0;
  const deliver = () => {
    while (onTheWay.length > 0) {
      const [to, envelope] = onTheWay.shift();
      if (count++ !== lost) ends[to].news.emit("live", ends[to].team, envelope);
    }
  };
  ends[0].news.emit("online", ends[0].team);
  deliver();
  vi.advanceTimersByTime(5000);
  deliver();
  expect(ends.map(({ sightings, team }) => sightings.isOnline(team, team.others[0]))).toEqual([true, true]);
});

test("a key is hidden wherever it stands, also when it comes in pieces", () => {
  const secrets = new Secrets();
  secrets.learn({
    MODEL_API_KEY: "k3y-of-the-box",
    KEYMAP: "us",
    KEY_FILE: process.execPath,
    AWS_SECRET: "/wJalrXUtn",
  });
  expect(secrets.hide({ a: [`is k3y-of-the-box us ${process.execPath} /wJalrXUtn`] })).toEqual({
    a: [`is [secret] us ${process.execPath} [secret]`],
  });
  const hide = secrets.hideInPieces();
  expect(["it is k3", "y-of-", "the-box, k3", "po"].map((piece) => hide(piece, false))).toEqual([
    "it is ",
    "",
    "[secret], ",
    "k3po",
  ]);
});

test("of all the server's commands, only four change anything for an operator", () => {
  const acts = [...services].filter(([, { kind }]) => kind === "act").map(([command]) => command);
  expect(acts).toEqual(["send", "actor.stop", "actor.send", "operate.stop"]);
  expect([...services.keys()].filter((command) => /^(gui|link|status|stop|restart|logs|backup)/.test(command))).toEqual(
    [],
  );
});

test("what a box says cannot pass for a local actor, and each thing that it does has a checked answer", () => {
  const answers = answersFrom({ device: "d", name: "box" });
  const nowhere = { kind: null, tab: null, task: null, transcript: null, attention: null };
  const view = {
    id: "s-1",
    chart: "session",
    position: "main",
    name: "a\nb",
    parent: "s-2",
    workspace: "/w/app//tmux:x",
  };
  const whole = { ...nowhere, ...view, states: [], ended: false, health: "ok", createdAt: 1, since: 1, seq: 1, pid: 7 };
  const [read] = answers.feed.parse({ actors: [whole], steps: [] }).actors;
  expect(read).toMatchObject({ id: "s-1@d", parent: "s-2@d", name: "a b", pid: null, box: { device: "d" } });
  expect(workspaceName(read.workspace)).toBe("app (box (x))");
  const fed = (changes) => answers.feed.parse({ actors: [{ ...whole, ...changes }], steps: [] }).actors[0];
  expect([null, "/w/box"].map((workspace) => workspaceName(fed({ workspace }).workspace))).toEqual([
    "/ (box)",
    "box (box box)",
  ]);
  expect(fed({ since: 1e15 }).since).toBeLessThanOrEqual(Date.now());
  expect(answers.feed.safeParse({ actors: [], steps: Array(1000).fill({}) }).error.issues).toHaveLength(1);
  for (const wrong of [{ position: "head" }, { chart: "pause" }, { states: null }])
    expect(answers.feed.safeParse({ actors: [{ ...whole, ...wrong }], steps: [] }).success).toBe(false);
  const details = { ...whole, bossEvents: {}, inbox: 0, parked: [], error: null };
  const shown = (context) => answers.of("actor.show").result.safeParse({ ...details, context }).data?.context;
  const plan = { todos: [{ id: 1, subject: "a", status: "pending", blockedBy: [], metadata: {} }], other: [1] };
  expect([plan, null].map(shown)).toEqual([plan, null]);
  for (const wrong of [7, { todos: [{ id: 1 }] }, { cwd: {} }, { worktree: "w" }]) expect(shown(wrong)).toBeUndefined();
  const step = { seq: 2, previous: 1, at: 1, actor: "s-1", event: "e", from: [], to: [], edges: [], refusal: null };
  const isRead = (was) => answers.of("actor.log").result.safeParse([{ ...step, detail: null, was }]).success;
  const was = { keys: { todos: { at: 0, count: 1, items: [] } } };
  expect([null, was, "text", { keys: { todos: { items: 1 } } }].map(isRead)).toEqual([true, true, false, false]);
  expect(undone(null, was)).toEqual({ todos: [] });
  expect([...services.keys()].filter((command) => !answers.of(command))).toEqual(["net.watch"]);
});

test("an agent that moves out of the team's project is shown no further", async () => {
  let say;
  const { replies, ask, move } = loneOperator((_, line) => {
    say = (text) => line.send({ item: { type: "entries", entries: [{ text }] } });
    return new Promise((resolve) => line.signal().addEventListener("abort", resolve));
  });
  const streams = [ask("a", "net.watch", {}), ask("b", "transcript.watch", { who: "ours" })];
  await expect.poll(() => JSON.stringify(replies)).toContain("ours");
  say("in the project");
  move("ours");
  say("in private");
  expect((await Promise.all(streams)).map(({ error }) => error.code)).toEqual(["moved", "moved"]);
  expect(JSON.stringify(replies)).toContain("in the project");
  expect(JSON.stringify(replies)).not.toContain("private");
});

test("a patch is read only between the ends of the worker's own branch", async () => {
  const [base, head, foreign] = [..."abc"].map((digit) => digit.repeat(40));
  const { ask } = loneOperator(({ command }) => (command === "branch.diff" ? { base, head } : "hunks"));
  const input = { who: "ours", base, head, paths: ["."] };
  expect((await ask("a", "branch.patch", input)).result).toBe("hunks");
  expect((await ask("b", "branch.patch", { ...input, head: foreign })).error.code).toBe("other-commits");
});
