import { setImmediate as tick } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Asker } from "../../src/relay/nats/asker.ts";
import { FirstWins } from "../../src/relay/nats/first-wins.ts";
import { Mailbox } from "../../src/relay/nats/mailbox.ts";
import { isTooOldForReplicas } from "../../src/relay/nats/relay-store.ts";
import { Stream } from "../../src/relay/nats/stream.ts";

/** A stream whose leader has applied only the first `applied` messages, as just after an election. */
function laggingStream() {
  const stored = [];
  const stream = {
    applied: Number.POSITIVE_INFINITY,
    append: async (_, data) => stored.push({ seq: stored.length + 1, data: Buffer.from(data) }),
    next: async (_, from) => stored.find(({ seq }) => seq >= from && seq <= stream.applied) ?? null,
  };
  return stream;
}

test("mail that a new leader does not have yet is found again, in order", async () => {
  const stream = laggingStream();
  const mailbox = new Mailbox(stream, "team.bob", () => {});
  const put = (name) =>
    mailbox.log.append({ from: "ann", expiresAt: 1, items: [{ name, envelope: Buffer.from(name) }] });
  const read = async (after) => (await mailbox.read(after, 0)).map(({ envelope }) => envelope.toString());
  for (const name of ["1", "2", "3"]) await put(name);
  await tick();
  stream.applied = 1;
  expect(await read(0)).toEqual(["1"]);
  stream.applied = 4;
  await put("4");
  expect(await read(1)).toEqual(["2", "3", "4"]);
});

test("a cluster's version is compared by its numbers", () => {
  const versions = ["2.9.10", "2.10.27", "2.14.4", "2.14.5", "2.14.10", "2.15.1", "3.0.0"];
  expect(versions.filter(isTooOldForReplicas)).toEqual(["2.9.10", "2.10.27", "2.14.4"]);
});

test("a place that a new leader does not show yet is not taken for lost to another", async () => {
  const stream = Object.assign(laggingStream(), { applied: 0 });
  await expect(new FirstWins(stream, "token").claim(0, Buffer.from("team"))).rejects.toThrow(/does not show/);
});

test("a request outlives a pause of the relay's own process, and not a silence of NATS", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => vi.useRealTimers() && now.mockRestore());
  const nats = { replies: [], subscribe: (_, { callback }) => Object.assign(nats, { callback }) };
  const asker = new Asker({ ...nats, publish: (_, __, { reply }) => nats.replies.push(reply) });
  const [answered, ignored] = [asker.ask("a"), asker.ask("b")];
  now.mockReturnValue(5000);
  vi.advanceTimersToNextTimer();
  nats.callback(null, { subject: nats.replies[0], data: "stored" });
  expect(await answered).toMatchObject({ data: "stored" });
  vi.runAllTimers();
  await expect(ignored).rejects.toThrow(/timeout/);
});

test("a read during which the leader changed is made again", async () => {
  const answers = [null, { seq: 7 }];
  const getMessage = async () => {
    if (answers.length === 2) stream.doubtLeader();
    return answers.shift();
  };
  const asker = { ask: async () => ({ json: () => ({ seq: 1 }) }) };
  const stream = new Stream("mail", asker, { streams: { getMessage } }, new AbortController().signal);
  expect(await stream.next("team.bob", 7)).toEqual({ seq: 7 });
});
