import { once } from "node:events";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import WebSocket from "ws";
import * as z from "zod";
import { invitationText, makeKnock, newSecret, openKnock, parseInvitation } from "../../src/link/crypto/invitation.ts";
import { pack, unpack } from "../../src/link/crypto/packing.ts";
import { sealFor, sign, unseal } from "../../src/link/crypto/primitives.ts";
import { entryHash, extended } from "../../src/link/crypto/roster.ts";
import { namesOf } from "../../src/link/crypto/roster-entries.ts";
import { relayOrigin } from "../../src/link/relay-origin.ts";
import { helloDigest, relayFrameSchema, relayPath } from "../../src/relay/frames.ts";
import { newIdentity, newSlot, PaperTeam } from "../link/paper-team.ts";
import { startRelay } from "../link/setup.ts";
import { fuzz, fuzzTimeoutMs, isBadFrame, orRefused, tryInputs } from "./fuzz.ts";
import { asSaved, damagedBytes, damagedPack, textOf } from "./inputs.ts";

const team = new PaperTeam(2);
const [ann, bob] = team.devices;
const unpacked = (bytes) => unpack(z.unknown(), bytes);

const invitation = { relay: "https://relay.example.org", team: team.id, secret: newSecret(), inviter: ann.keys.box };
const invite = invitationText(invitation);

const wrapped = fc
  .integer({ min: 30, max: 200 })
  .chain((width) => asSaved(invite.replaceAll(new RegExp(`.{${width}}`, "g"), "$&\n")));
fuzz("an invite reads the same however it was wrapped and saved", 50, wrapped, (bytes) => {
  expect(parseInvitation(bytes.toString())).toEqual(invitation);
});

fuzz("a damaged invite is refused, or is a whole one", 200, damagedBytes([invite]), async (bytes) => {
  const { value } = (await orRefused(() => parseInvitation(bytes.toString()))) ?? {};
  if (value) expect(parseInvitation(invitationText(value))).toEqual(value);
});

const addresses = textOf(
  "http://",
  "https://",
  "127.0.0.1",
  "localhost",
  "[::1]",
  "example.org",
  ".",
  ":8",
  "@",
  "/",
  "\\",
  "#",
);
fuzz("a relay's address is refused, or is an origin with TLS or on loopback", 300, addresses, async (text) => {
  const { value = "https://a" } = (await orRefused(() => relayOrigin(text))) ?? {};
  expect(value).toMatch(/^(https:\/\/[^/@#]+|http:\/\/(localhost|127[\d.]+|\[::1\])(:\d+)?)$/);
});

const joiner = newIdentity();
const { sealed, words } = makeKnock(invitation, joiner, "carol");
const knocks = fc.oneof(
  damagedBytes([sealed]),
  damagedPack([unpacked(unseal(sealed, ann.box))]).map((plain) => sealFor(plain, ann.keys.box)),
);
fuzz("a damaged knock is nobody's, or still the joiner's", 100, knocks, (bytes) => {
  expect([null, { device: joiner.id, keys: joiner.keys, name: "carol", words }]).toContainEqual(
    openKnock(invitation, ann, bytes),
  );
});

const changes = [
  { type: "add", keys: joiner.keys, slot: newSlot() },
  { type: "remove", device: bob.id },
  { type: "role", device: bob.id, role: "admin" },
];
const entries = changes.map((change) => team.entry(ann, change));
const bodies = entries.map((entry) => unpacked(entry).body);

fuzz("a roster takes no entry that its author did not sign", 150, damagedPack(entries.map(unpacked)), async (entry) => {
  const { value } = (await orRefused(() => extended(team.roster, entry), isBadFrame)) ?? {};
  if (value) expect(bodies.map(entryHash)).toContainEqual(value.hashes.at(-1));
});

fuzz(
  "whatever an admin signs leaves a roster with an admin and names",
  150,
  damagedPack(bodies.map(unpacked)),
  async (body) => {
    const entry = pack({ body, signature: sign(entryHash(body), ann.sign) });
    const { value } = (await orRefused(() => extended(team.roster, entry), isBadFrame)) ?? {};
    if (!value) return;
    expect([...value.members.values()].map(({ role }) => role)).toContain("admin");
    expect(Object.keys(namesOf(ann, value).devices)).toEqual([...value.members.keys()]);
  },
);

const envelope = team.cipher(ann).seal(bob.id, "mail", 1, { text: "Hello" });
const withHeader = (bound) => pack({ ...unpacked(envelope), bound });
const envelopes = fc.oneof(
  damagedPack([unpacked(envelope)]),
  damagedPack([unpacked(unpacked(envelope).bound)]).map(withHeader),
);
fuzz("a damaged envelope raises an alarm, or opens as it was sealed", 200, envelopes, (bytes) => {
  const opened = team.cipher(bob).open(bytes);
  if (!opened.alarm) expect(opened).toEqual(team.cipher(bob).open(envelope));
});

const fromRelay = [
  { type: "challenge", challenge: Buffer.alloc(32) },
  { type: "roster", from: 0, entries: team.entries },
  { type: "mail", mail: [{ cursor: 1, envelope }] },
  { type: "answer", id: 1, refusal: { code: "quota", message: "full" } },
  { type: "gone", device: ann.id },
];
fuzz("a damaged frame from a relay is refused, or is a whole one", 200, damagedPack(fromRelay), async (bytes) => {
  const { value } = (await orRefused(() => unpack(relayFrameSchema, bytes), isBadFrame)) ?? {};
  if (value) expect(unpack(relayFrameSchema, pack(value))).toEqual(value);
});

test(
  "a real relay answers or hangs up on each damaged frame, and serves the next device",
  async () => {
    const relay = await startRelay();
    const found = { token: await relay.quickToken(), entry: team.entries[0] };
    const hello = {
      type: "hello",
      team: team.id,
      keys: ann.keys,
      signature: Buffer.alloc(64),
      known: 0,
      found,
      knock: null,
    };
    const request = (id, request) => ({ type: "request", id, request });
    const probe = pack(request(777, { type: "uninvite", slot: newSlot() }));
    /** Resolves with the types of the relay's frames, once it has hung up or answered a sound request behind `bytes`. */
    async function visit(bytes, isHello = false) {
      const socket = new WebSocket(relay.origin.replace("http", "ws") + relayPath);
      const heard = [];
      socket.on("message", (message) => {
        const { type, challenge, id } = unpack(relayFrameSchema, message);
        heard.push(type);
        const signed = () => pack({ ...hello, signature: sign(helloDigest(challenge, team.id), ann.sign) });
        if (type === "challenge") socket.send(isHello ? bytes : signed());
        if (type === "welcome") for (const frame of [bytes, probe]) socket.send(frame);
        if (id === 777) socket.terminate();
      });
      await once(socket, "close");
      return heard;
    }
    await visit(pack(request(1, { type: "append", entry: team.entries[1] })));
    const frames = [
      request(1, { type: "put", envelopes: [envelope] }),
      request(2, { type: "append", entry: team.entries[1] }),
      request(3, { type: "invite", slot: newSlot() }),
      { type: "live", envelope },
      { type: "take", cursors: [1] },
    ];

    await tryInputs("hellos to a relay", 40, damagedPack([hello]), async (bytes) => {
      expect(await visit(bytes, true)).toEqual(["challenge", "refused"]);
    });
    await tryInputs("members' frames to a relay", 80, damagedPack(frames), async (bytes) => {
      const heard = await visit(bytes);
      expect(heard).toContain("welcome");
      expect(["answer", "refused"].some((type) => heard.includes(type))).toBe(true);
    });
  },
  fuzzTimeoutMs,
);
