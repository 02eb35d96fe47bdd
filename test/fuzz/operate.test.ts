import * as fc from "fast-check";
import { expect, test } from "vitest";
import { edited, emptyLine, keysOf } from "../../machines/operate/line.ts";
import { pack, unpack } from "../../src/link/crypto/packing.ts";
import { toBoxSchema, toControllerSchema } from "../../src/operate/signals.ts";
import { pieceBytes, sessionKeyPair, Tunnel } from "../../src/operate/tunnel.ts";
import { loneOperator } from "../operate/lone-operator.ts";
import { fuzz, fuzzTimeoutMs, isBadFrame, orRefused, tryInputs } from "./fuzz.ts";
import { damagedPack, textOf } from "./inputs.ts";

const session = "0".repeat(32);
const signals = [
  { type: "call", session, key: Buffer.alloc(32) },
  { type: "accept", session, key: Buffer.alloc(32) },
  { type: "frame", session, number: 1, sealed: Buffer.alloc(50) },
  { type: "end", session, reason: "over" },
  { type: "standing", barred: null },
];
fuzz(
  "a damaged signal of an operate session is refused, or is a whole one",
  150,
  damagedPack(signals),
  async (bytes) => {
    for (const schema of [toBoxSchema, toControllerSchema]) {
      const { value } = (await orRefused(() => unpack(schema, bytes), isBadFrame)) ?? {};
      if (value) expect(unpack(schema, pack(value))).toEqual(value);
    }
  },
);

const requests = ["ours", "theirs"]
  .flatMap((who) => [
    ["send", { to: who, message: "Hello" }],
    ["send", { to: who, message: "!ls" }],
    ["actor.send", { who, event: "interrupt" }],
    ["actor.send", { who, event: "demote" }],
    ["pane.keys", { who, data: "Hi\r\x1b" }],
    ["pane.type", { who, text: "ls" }],
    ["transcript.page", { who, limit: 5 }],
    ["cost", { agent: who }],
  ])
  .map(([command, input]) => ({ id: "1", command, input: { key: "k", input } }));
test(
  "an operator's request, whole or damaged, reaches only what the policy grants, and never fails",
  async () => {
    const { operator, ran, replies } = loneOperator(() => null);
    const frames = fc.oneof(fc.constantFrom(...requests).map(pack), damagedPack([...requests, { cancel: "1" }]));
    await tryInputs("an operator's requests", 600, frames, async (bytes) => {
      await orRefused(() => operator.hear(bytes), isBadFrame);
      await new Promise(setImmediate);
      for (const { command, input } of ran) {
        expect(input.who ?? input.to ?? input.agent).toBe("ours");
        expect(["send", "actor.send", "actor.stop", "transcript.page", "cost"]).toContain(command);
        expect(`${input.event ?? "interrupt"} ${input.message}`).toMatch(/^interrupt (?!!)/);
      }
      ran.length = 0;
    });
    expect(replies.some((reply) => "result" in reply)).toBe(true);
    expect(replies.filter(({ error }) => error?.code === "failed")).toEqual([]);
  },
  fuzzTimeoutMs,
);

const messages = [Buffer.from("first"), Buffer.alloc(pieceBytes + 1, 7), Buffer.from("last")];
const mishap = fc.record({
  frame: fc.nat(3),
  how: fc.constantFrom("whole", "whole", "flipped", "cut", "renumbered"),
  at: fc.nat(),
});
const arrivals = fc.tuple(fc.nat(4), fc.array(mishap, { maxLength: 5 }));
fuzz("a tunnel's messages come whole, once and in order, or it breaks", 40, arrivals, ([sound, mishaps]) => {
  const [parties, ours, theirs] = [
    { session, team: "t", controller: "c", box: "b" },
    sessionKeyPair(),
    sessionKeyPair(),
  ];
  const [frames, heard] = [[], []];
  let broke = false;
  const ports = {
    mostBytes: 4 * pieceBytes,
    carry: (frame) => frames.push(frame),
    hear: (message) => heard.push(message),
  };
  const sender = new Tunnel(parties, ours, theirs.publicKey, ports);
  const receiver = new Tunnel(parties, theirs, ours.publicKey, { ...ports, broke: () => (broke = true) });
  for (const message of messages) sender.send(message);

  for (const frame of frames.slice(0, sound)) receiver.receive(frame);
  for (const { frame, how, at } of mishaps) {
    const [number, sealed] = [how === "renumbered" ? at % 6 : frames[frame].number, Buffer.from(frames[frame].sealed)];
    if (how === "flipped") sealed[at % sealed.length] ^= 1;
    receiver.receive({ number, sealed: how === "cut" ? sealed.subarray(0, at % sealed.length) : sealed });
  }
  for (const frame of frames) receiver.receive(frame);
  for (const tunnel of [sender, receiver]) tunnel.close();

  expect(heard.every((message, index) => message.equals(messages[index]))).toBe(true);
  expect(broke || heard.length === messages.length).toBe(true);
});

const keys = textOf(..."\x1b \x1b[ \x1b[200~ \x1b[201~ \x1b[D \x1b[C \x1b[3~ \x7f \x17 \x01 \r \n 🐴 word".split(" "));
fuzz("an operator's keys make a line of plain text", 300, keys, (bytes) => {
  const { before, after } = keysOf(bytes).reduce(edited, emptyLine);
  expect((before + after).replaceAll(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
  if (bytes.isWellFormed()) expect([before.isWellFormed(), after.isWellFormed()]).toEqual([true, true]);
});
