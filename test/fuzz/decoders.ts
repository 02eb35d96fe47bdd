import { mkdirSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../machines/refusal.ts";
import { replaceHooks } from "../../src/cli/claude/settings-file.ts";
import { invitationText, newSecret, parseInvitation } from "../../src/link/crypto/invitation.ts";
import { pack, unpack } from "../../src/link/crypto/packing.ts";
import { emptyRoster, extended } from "../../src/link/crypto/roster.ts";
import { readProject } from "../../src/project/project-file.ts";
import { commands } from "../../src/protocol/commands/index.ts";
import { describeIssues } from "../../src/protocol/fields.ts";
import { decode, encode } from "../../src/protocol/frames.ts";
import { commandsOf } from "../../src/protocol/shell-words.ts";
import { helloSchema, relayFrameSchema } from "../../src/relay/frames.ts";
import { readConfig } from "../../src/server/config.ts";
import { readRoles } from "../../src/subagent/roles.ts";
import { readTranscriptPage } from "../../src/transcript/read-page.ts";
import { styledLines } from "../../web/terminal/styled-lines.ts";
import { PaperTeam } from "../link/paper-team.ts";
import { role, sessionLines } from "./samples.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const megabyte = 2 ** 20;

/** A MessagePack header of five bytes, and `filled` bytes of one value behind it. */
export function declaring(first, length, value = 0, filled = 0) {
  const bytes = Buffer.alloc(5 + filled, value);
  bytes.writeUInt32BE(length, bytes.writeUInt8(first));
  return bytes;
}

/** The worst that fits in a frame of this size. */
export const hostilePacks = (size) => ({
  "deep nesting": () => Buffer.alloc(size, 0x91),
  "a list of four billion": () => declaring(0xdd, 2 ** 32 - 1),
  "a text of 4 GB": () => declaring(0xdb, 2 ** 32 - 1),
  "a list of empty maps": () => declaring(0xdd, size - 5, 0x80, size - 5),
  "a list that holds itself": () => Buffer.from("d66900000001" + "91d67000000001", "hex"),
});

/**
 * Each decoder as the product calls it. `of(size)` and each of `past` prepare an input, in `folder` if it is a file,
 * and `read` decodes that. `usual` is a common size, `largest` is near the limit, and `past` lies beyond a limit.
 */
export function decoders(folder) {
  let files = 0;
  const saved = (name, text) => {
    const own = join(folder, String(files++));
    mkdirSync(own);
    writeFileSync(join(own, name), text);
    return { own, path: join(own, name) };
  };
  const huge = (name) => () => {
    const file = saved(name, "");
    truncateSync(file.path, 1024 * megabyte);
    return file;
  };
  const hostileJson = (name, key, limit) => ({
    "a file of 1 GB": huge(name),
    "deep nesting": () => saved(name, `{"${key}":${"[".repeat(limit - 100)}`),
  });
  const wrongItems = (name, key, limit) => () => saved(name, `{"${key}":[${"0,".repeat(limit / 2 - 100)}0]}`);
  const request = (command, input) => Buffer.from(encode({ id: "1", command, input }));
  function readRequest(bytes) {
    const { command, input } = decode(bytes);
    const { error } = commands[command].input.safeParse(input);
    if (error) throw new Refusal("usage", describeIssues(error));
  }
  const team = new PaperTeam(2);
  const [ann, bob] = team.devices;
  const cipher = team.cipher(bob);
  const invite = invitationText({ relay: "https://a", team: team.id, secret: newSecret(), inviter: ann.keys.box });
  const hooks = { Stop: [{ hooks: [{ type: "command", command: "sb hook" }] }] };

  return {
    "a message's frame": {
      unit: "characters",
      usual: 500,
      largest: 250_000,
      of: (size) => request("send", { to: "peer", message: "é ".repeat(size / 2) }),
      read: readRequest,
      past: {
        ...hostilePacks(4 * megabyte),
        "49,000 wrong ids": () => request("agent.delivered", { ids: times(49_000, () => null) }),
      },
    },
    "a hook payload": {
      unit: "fields",
      usual: 5,
      largest: 20_000,
      of(size) {
        const input = Object.fromEntries(times(size, (index) => [`field${index}`, "value"]));
        return request("claude.event", {
          ticket: "1",
          payload: { hook_event_name: "Stop", session_id: "1", tool_input: input },
        });
      },
      read: readRequest,
    },
    "a hello to a relay": { read: (bytes) => unpack(helloSchema, bytes), past: hostilePacks(2 * megabyte) },
    "a relay's frame": {
      unit: "envelopes",
      usual: 2,
      largest: 200,
      of: (size) => pack({ type: "mail", mail: times(size, (cursor) => ({ cursor, envelope: Buffer.alloc(800) })) }),
      read: (bytes) => unpack(relayFrameSchema, bytes),
      past: { "49,000 empty items": () => pack({ type: "mail", mail: times(49_000, () => ({})) }) },
    },
    "an envelope": {
      unit: "characters",
      usual: 500,
      largest: 250_000,
      of: (size) => team.cipher(ann).seal(bob.id, "mail", 1, "x".repeat(size)),
      read(bytes) {
        const { alarm } = cipher.open(bytes);
        if (alarm) throw new Refusal(alarm, alarm);
      },
      past: hostilePacks(megabyte),
    },
    "a roster": {
      unit: "entries",
      usual: 5,
      largest: 1000,
      of(size) {
        const own = new PaperTeam(2);
        while (own.entries.length < size) own.change(own.devices[0], { type: "rotate" });
        return own;
      },
      read: ({ id, entries }) => entries.reduce(extended, emptyRoster(id)),
    },
    "an invite in a chat": {
      unit: "words",
      usual: 10,
      largest: 10_000,
      of: (size) => `${invite}\n${"word ".repeat(size)}`,
      read: parseInvitation,
      past: { "64 KB of nesting": () => `sb-invite:${Buffer.alloc(48_000, 0x91).toString("base64url")}` },
    },
    "config.json": {
      unit: "folders",
      usual: 5,
      largest: 10_000,
      of: (size) => saved("config.json", JSON.stringify({ ignore: times(size, (index) => `/srv/${index}`) }, null, 2)),
      read: ({ path }) => readConfig(path),
      past: {
        ...hostileJson("config.json", "ignore", 256 * 1024),
        "wrong items": wrongItems("config.json", "ignore", 256 * 1024),
      },
    },
    "the train's file": {
      unit: "caches",
      usual: 2,
      largest: 200,
      of: (size) => saved(".straw-boss.json", JSON.stringify({ check: "npm test", caches: times(size, String) })),
      read: ({ own }) => readProject(own),
      past: hostileJson(".straw-boss.json", "caches", 64 * 1024),
    },
    "Claude Code's settings": {
      unit: "permissions",
      usual: 50,
      largest: 10_000,
      of: (size) =>
        saved("settings.json", JSON.stringify({ permissions: { allow: times(size, String) }, hooks }, null, 2)),
      read: ({ path }) => replaceHooks(path, hooks),
      past: hostileJson("settings.json", "hooks", 256 * 1024),
    },
    "a role file": {
      unit: "lines",
      usual: 30,
      largest: 10_000,
      of: (size) => saved("role.md", role + "\nAnother instruction.".repeat(size)),
      async read({ own }) {
        const [{ problem }] = (await readRoles([own])).values();
        if (problem) throw new Refusal("bad-file", problem);
      },
      past: {
        "a file of 1 GB": huge("role.md"),
        "deep nesting": () => saved("role.md", `---\ntools: ${"[".repeat(250_000)}\n---`),
        "25,000 keys": () => saved("role.md", `---\n${times(25_000, (index) => `k${index}: x\n`).join("")}---`),
        "aliases that multiply": () =>
          saved(
            "role.md",
            `---\na0: &a0 x\n${times(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join("")}---`,
          ),
      },
    },
    "a transcript's last page": {
      unit: "lines",
      usual: 200,
      largest: 50_000,
      of: (size) => saved("session.jsonl", `${JSON.stringify(sessionLines[1])}\n`.repeat(size)),
      read: ({ path }) => readTranscriptPage(path, 50),
    },
    "a terminal's capture": {
      unit: "lines",
      usual: 40,
      largest: 4000,
      of: (size) => "\x1b[1;38;5;208mword\x1b[0m and \x1b[48;2;1;2;3mmore words\x1b[m\n".repeat(size),
      read: styledLines,
    },
    "a shell line": {
      unit: "commands",
      usual: 3,
      largest: 10_000,
      of: (size) => `cat <<EOF\ntext\nEOF\n${'A=1 git commit -m "a b" && '.repeat(size)}`,
      read: commandsOf,
    },
  };
}
