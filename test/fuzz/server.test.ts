import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import WebSocket from "ws";
import * as z from "zod";
import { helloInput } from "../../src/protocol/commands/agent.ts";
import { commands } from "../../src/protocol/commands/index.ts";
import { decode, decodeAnswer, encode } from "../../src/protocol/frames.ts";
import { checkPlainPack } from "../../src/protocol/plain-pack.ts";
import recording from "../claude/recorded.json" with { type: "json" };
import { TestNet } from "../support/test-net.ts";
import { hostilePacks } from "./decoders.ts";
import { fuzz, fuzzTimeoutMs, isBadFrame, orRefused, tryInputs } from "./fuzz.ts";
import { damagedBytes, damagedValue, nearly, oddText, oddValue } from "./inputs.ts";
import { heapCap } from "./under-cap.ts";

// No pi is on this PATH, so whatever would start one fails at once.
const net = new TestNet({
  config: { limits: { requestsPerSecond: 1e6 }, queue: { desktop: false }, keepAwake: false, towerPane: false },
  env: { PATH: "/usr/bin:/bin", NODE_OPTIONS: heapCap },
});
let cwd;
beforeAll(async () => {
  await net.start();
  cwd = net.repo("deep/app", { ".straw-boss.json": '{ "check": "true" }' });
}, 90_000);
afterAll(() => net.close(), 60_000);

const schemaOf = (input) => z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
/** Without a slash, every path stays inside the scratch home and nothing is an address. */
const contained = oddText.map((text) => text.replaceAll(/[/\\]/g, "_"));
const containedPart = oddValue.filter((value) => !/[/\\]/.test(JSON.stringify(value) ?? ""));
const crashes = ["failed", "crashed", "held", "restarting"];

function expectNoCrash(error) {
  if (error.name === "Refusal" ? crashes.includes(error.code) : error.name !== "AbortError") throw error;
}

async function expectNothingThrew() {
  await net.boss.request("status", {});
  const lines = readFileSync(join(net.paths.logs, "server.log"), "utf8").split("\n");
  expect(lines.filter((line) => line.includes('"level":50'))).toEqual([]);
}

/** One that waits by design is given two round trips. */
async function answerOf(client, command, input, waits) {
  const giveUp = new AbortController();
  const answer = client.call(command, input, { text: true, signal: giveUp.signal, onItem() {} }).catch(expectNoCrash);
  answer.catch(() => {});
  if (waits) {
    for (const _ of [1, 2]) await client.request("slots", {});
    giveUp.abort();
  }
  return answer;
}

const requests = [
  { id: "1", command: "status", input: {}, text: true },
  {
    id: "2",
    command: "actor.show",
    input: { who: "x".repeat(40), more: [1.5, -300, 70_000, Buffer.of(1), undefined] },
  },
  { cancel: "1" },
];
const frames = fc.oneof(damagedBytes(requests.map(encode)), damagedValue(requests).map(encode));

fuzz(
  "the check of a frame's shape lets all plain values through",
  200,
  fc.jsonValue({ depthSize: "small" }),
  (value) => {
    expect(() => checkPlainPack(encode(value))).not.toThrow();
  },
);

fuzz("a damaged frame is refused, or holds a value that can be stored", 500, frames, async (bytes) => {
  const outcome = await orRefused(() => decode(bytes), isBadFrame);
  expect(() => JSON.stringify(outcome)).not.toThrow();
});

test(
  "the server answers or hangs up on each damaged handshake, hello and frame",
  async () => {
    const upgrade =
      "GET / HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: c3RyYXctYm9zcy1sb2NhbA==\r\n\r\n\x82\x81\0\0\0\0\x80";
    const { port, pathname, origin } = new URL(net.status.url);
    const fromPage = upgrade
      .replace("/", `${pathname}ws`)
      .replace("localhost", `127.0.0.1:${port}\r\nOrigin: ${origin}`);
    const doors = [
      [{ path: net.paths.socket }, upgrade],
      [{ host: "127.0.0.1", port }, fromPage],
      [{ host: "127.0.0.1", port }, `GET ${pathname}%2e/index.html HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n\r\n`],
    ];
    const knocks = doors.map(([door, text]) =>
      fc.tuple(fc.constant(door), damagedBytes([Buffer.from(text, "latin1")])),
    );
    await tryInputs("handshakes", 60, fc.oneof(...knocks), async ([door, bytes]) => {
      await new Promise((resolve) => connect(door).on("error", resolve).on("close", resolve).end(bytes).resume());
    });

    const terabyte = Buffer.from(upgrade.replace(/\x82.*/s, "\x82\xff\0\0\x01\0\0\0\0\0\0\0\0\0"), "latin1");
    const announcing = connect(net.paths.socket).resume();
    announcing.write(terabyte);
    await once(announcing, "close");

    const own = { pid: process.pid, cwd, env: {} };
    /** Sends frames, and resolves with the close code, or with the answers once a sound request behind them has one. */
    async function exchange(hello, ...more) {
      const socket = new WebSocket(`ws+unix:${net.paths.socket}`);
      const answers = [];
      socket.on(
        "message",
        (bytes) => answers.push(decodeAnswer(bytes)) && answers.at(-1).id === "last" && socket.close(),
      );
      await once(socket, "open");
      socket.send(encode({ id: "hello", command: "hello", input: hello }));
      for (const bytes of [...more, encode({ id: "last", command: "slots", input: {} })]) socket.send(bytes);
      const [code] = await once(socket, "close");
      for (const { error } of answers) expect(crashes, error?.message).not.toContain(error?.code);
      expect(code === 1007 || answers.some(({ id }) => id === "last")).toBe(true);
    }
    for (const pack of Object.values(hostilePacks(4 * 2 ** 20))) await exchange(own, pack());
    await tryInputs("frames to a server", 60, frames, (bytes) => exchange(own, bytes));
    // Never another process's id, and never as the owner of this one.
    const asOwn = (hello) => ({
      ...hello,
      pid: Number.isInteger(hello?.pid) ? process.pid : hello?.pid,
      agent: hello?.agent && { ...hello.agent, sharesProcess: true, command: undefined },
    });
    await tryInputs("hellos", 60, nearly(schemaOf(helloInput), () => contained).map(asOwn), (hello) => exchange(hello));
    await expectNothingThrew();
  },
  fuzzTimeoutMs,
);

/** These end the server, sign the page out, run the given text, or reach outside the scratch home. Only their schemas are tried. */
const notRun = /^(stop|restart|doctor|gui\.rotate|sidebar.*|link\.(create|join|service)|train\.init|procs\.reap)$/;

const fieldWords = [
  [/^(who|to|name|agent|beside)$/, ["lead", "peer", "scout", "app"]],
  [/^(branch|branches|base|after)$/, ["main", "side"]],
  [/^(since|until)$/, ["1h", "07:30", "2030-01-31"]],
  [/^(what|claim|release|path|paths)$/, ["README.md", "port:80", "*", ".."]],
  [/^event$/, ["interrupt", "demote"]],
];
const textFor = (field) => {
  const known = fieldWords.find(([pattern]) => pattern.test(field))?.[1] ?? ["word"];
  return fc.oneof(fc.constantFrom(...known), contained);
};
const inputsOf = (names) =>
  fc.oneof(...names.map((name) => fc.tuple(fc.constant(name), nearly(schemaOf(commands[name].input), textFor))));

fuzz("every command's schema takes or refuses any input", 1000, inputsOf(Object.keys(commands)), ([name, input]) => {
  expect(() => commands[name].input.safeParse(input)).not.toThrow();
});

test(
  "every command answers or refuses any input, from the boss and from a main",
  async () => {
    net.git(cwd, "branch", "side");
    const boss = (await net.connect({ cwd })).client;
    const [lead] = [await net.agent("lead", { cwd }), await net.agent("peer", { cwd })];
    const served = Object.keys(commands).filter((name) => commands[name].cli?.local !== "only" && !notRun.test(name));
    const endsCaller = /^(session\.(quit|leave)|close.*|stash)$/;
    await expect(lead.request("agent.delivered", { ids: Array(49_000).fill(null) })).rejects.toThrow("ids.0");
    await expect(lead.request("agent.delivered", { ids: Array(60_000).fill("") })).rejects.toThrow("over 50000 values");
    await expect(lead.request("send", { to: "peer", message: "x".repeat(4e6) })).rejects.toThrow("limits.messageBytes");
    await expect(boss.request("head", { text: "word", wait: 0.0015 })).resolves.toHaveProperty("id");
    let agent = lead;
    const done = new Set();
    await tryInputs(
      "commands' inputs",
      400,
      fc.tuple(inputsOf(served), fc.boolean()),
      async ([[name, input], byBoss]) => {
        const { callers, waits } = commands[name];
        const asBoss = callers.includes("boss") && (byBoss || !callers.includes("main"));
        if (await answerOf(asBoss ? boss : agent.client, name, input, waits)) done.add(name);
        if (!endsCaller.test(name)) return;
        agent.line.close();
        agent = await net.agent("lead", { cwd, sessionId: lead.sessionId });
        await agent.request("session.join", {}).catch(expectNoCrash);
      },
    );
    console.log(`fuzz: ${done.size} of ${served.length} commands also took an input and answered`);
    await expectNothingThrew();
  },
  fuzzTimeoutMs,
);

test(
  "a damaged hook payload is answered or refused",
  async () => {
    const { client } = await net.connect({ cwd });
    const payloads = Object.values(JSON.parse(JSON.stringify(recording.payloads).replaceAll("/home/user", net.home)));
    let count = 0;
    await tryInputs("hook payloads", 150, damagedValue(payloads, containedPart), async (damaged) => {
      const [payload] = JSON.parse(JSON.stringify([damaged]));
      await answerOf(client, "claude.event", { payload, ticket: String(count++) }, true);
    });
    await answerOf(net.boss, "queue", { all: true });
    await expectNothingThrew();
  },
  fuzzTimeoutMs,
);
