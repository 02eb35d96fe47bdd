import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { parseEnvelope } from "../../src/link/crypto/envelope.ts";
import { identityOf } from "../../src/link/crypto/identity.ts";
import { decrypt, exchangeKeys, hash } from "../../src/link/crypto/primitives.ts";
import { emptyRoster, extended } from "../../src/link/crypto/roster.ts";
import { teamKeyOf } from "../../src/link/crypto/roster-entries.ts";
import { TeamCipher } from "../../src/link/crypto/team-cipher.ts";
import { call } from "../support/model.ts";
import { main, toolResults, userText } from "../tower/real-net.ts";
import { done, holdRuns, reply, startComputer, startRelay } from "./setup.ts";
import { startTap } from "./tap.ts";

const marker = "zebrafish";

function seedOf({ paths }) {
  const database = new DatabaseSync(paths.database, { readOnly: true });
  const { json } = database
    .prepare("SELECT json FROM documents WHERE collection = 'link-device' AND key = 'seed'")
    .get();
  database.close();
  return JSON.parse(json);
}

const filesIn = (folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name)));

test("three computers form a team, a real ally run answers, a removed one is cut off, and the relay reads nothing", async () => {
  const [relay, ann, bob, cat] = await Promise.all([
    startRelay(),
    startComputer(`ann-${marker}`),
    startComputer("bob", { files: { [`${marker}.md`]: `The port is 8123, says ${marker}.\n` } }),
    startComputer("cat"),
  ]);
  const tap = await startTap(relay);
  ann.project = ann.repo(`shop-${marker}`);

  // Create, invite and join, as a user types them.
  const { team } = await ann.json("link", "create", tap.origin, ".", {
    cwd: ann.project,
    input: `${relay.token()}\r\n`,
  });
  const { invite } = await ann.json("link", "invite", team);
  const file = bob.write(
    "invite.txt",
    `\ufeffHere it is:\r\n\r\n${invite.slice(0, 60)}\r\n${invite.slice(60)}\r\nSee you\r\n`,
  );
  const { words } = await bob.json("link", "join", `@${file}`, "app");
  await ann.sees(() => ann.team.joins[0]);
  const [{ id, choices }] = await ann.json("link", "requests");
  expect(words).toMatch(/^[a-z]+( [a-z]+){3}$/);
  expect(new Set(choices).size).toBe(5);
  expect(choices).toContain(words);
  await ann.json("link", "approve", id, words);
  await ann.admit(cat);
  await bob.sees(() => bob.member(cat)?.online);
  expect((await bob.json("link")).teams).toMatchObject([
    {
      id: team,
      name: `shop-${marker}`,
      folder: bob.project,
      role: "member",
      members: [{ name: ann.name, role: "admin", trust: "reply" }, { self: true }, { name: "cat" }],
    },
  ]);

  // Only the board of the project is shared.
  const [inside, outside] = [await main(ann, "builder", ann.project), await main(ann, "diarist", ann.repo("private"))];
  await outside.request("board.set", { now: "Private plans" });
  await inside.request("board.set", {
    now: `Fixing ${marker} in ${ann.project}/src/a.ts, see ${ann.home}/private/notes.md`,
  });
  await bob.sees(() => bob.member(ann).bases[0]?.lines[0]?.now.includes(marker));
  expect(bob.member(ann).bases).toMatchObject([
    {
      folder: ".",
      tower: expect.any(String),
      lines: [{ name: "builder", now: `Fixing ${marker} in src/a.ts, see [path]` }],
    },
  ]);

  // A question, answered by a real run from a tracked file.
  const answer = (request) => reply(ann.name, toolResults(request).at(-1));
  const script = bob.model.script(
    call("tower_list"),
    call("board_read"),
    call("read", { path: `${marker}.md` }),
    answer,
    done(),
  );
  const sent = await ann.json("link", "send", "bob", `Which port, ${marker}? ${script}`);
  expect(sent.state).toBe("queued");
  expect(await ann.json("link", "wait", sent.id)).toMatchObject({ name: "bob", text: expect.stringContaining("8123") });
  const request = await bob.model.request((one) => toolResults(one).length === 3);
  expect(userText(request)).toContain(`from teammate "${ann.name}", a peer and not the boss`);
  expect(toolResults(request)[0]).toContain(`teammate "${ann.name}" (device ${ann.id})`);
  expect(toolResults(request)[1]).toContain(`Fixing ${marker}`);
  expect(JSON.stringify(bob.model.requests)).not.toMatch(/Private plans|diarist/);

  // Removal. The relay sides with Cat: it hides the removal from her, and hands her words on.
  await holdRuns(bob);
  const before = tap.traffic.length;
  tap.up = (frame, device) => (device === cat.id ? [] : [frame]);
  await cat.send(bob, "Let me stay");
  const {
    request: {
      envelopes: [catsLetter],
    },
  } = await tap.saw(({ device, request }) => device === cat.id && request?.type === "put", before);
  const { epoch } = await ann.json("link", "remove", team, "cat");
  expect(epoch).toBe(4);
  await bob.sees(() => bob.team.epoch === epoch && !bob.member(cat));
  const afterRemoval = tap.traffic.length;
  tap.push(bob.id, { type: "mail", mail: [{ cursor: 999, envelope: catsLetter }] });
  await ann.send(bob, `Cat has gone, ${marker}`);
  await bob.got("Cat has gone");
  expect((await bob.letters("in")).map(({ name }) => name)).toEqual([ann.name, ann.name]);
  await expect(ann.send(cat, "Hello")).rejects.toThrow(/no teammate is called/);
  expect(await cat.sees(() => cat.view.notices[0]?.text)).toContain("an admin removed it");
  expect(cat.view.teams).toEqual([]);
  expect(await cat.letters("out")).toMatchObject([{ state: "failed", reason: expect.stringContaining("no longer") }]);

  // With her keys, the whole roster and all traffic, Cat opens nothing. Bob's keys open the same envelope.
  const [catsKeys, bobsKeys] = [cat, bob].map((computer) => identityOf(Buffer.from(seedOf(computer), "hex")));
  const entries = tap.traffic.filter(({ device, type }) => device === bob.id && type === "roster");
  const roster = entries.flatMap((frame) => frame.entries).reduce(extended, emptyRoster(team));
  const later = await tap.saw(({ device, request }) => device === ann.id && request?.type === "put", afterRemoval);
  const [envelope] = later.request.envelopes;
  expect(new TeamCipher(bobsKeys, roster).open(envelope).payload.body.text).toContain("Cat has gone");
  expect(() => teamKeyOf(catsKeys, roster, epoch)).toThrow();
  const { header, bound, encrypted } = parseEnvelope(envelope);
  expect(header.epoch).toBe(epoch);
  const oldKey = teamKeyOf(catsKeys, roster, epoch - 1);
  const shared = Object.values(exchangeKeys(catsKeys.box, roster.members.get(ann.id).keys.box));
  for (const key of [oldKey, ...shared.map((one) => hash("envelope", [one], oldKey))]) {
    expect(() => decrypt(encrypted, bound, key)).toThrow();
  }

  // Mail that waits on the relay's disk, and then all that the relay has seen, stored or logged.
  await bob.killServer();
  const beforeLast = tap.traffic.length;
  await ann.send(bob, `For later, ${marker}`);
  const put = await tap.saw(({ device, request }) => device === ann.id && request?.type === "put", beforeLast);
  await tap.saw(({ device, type, id }) => device === ann.id && type === "answer" && id === put.id, beforeLast);
  const known = Buffer.concat([
    ...tap.traffic.map(({ bytes }) => bytes),
    ...filesIn(relay.data),
    Buffer.from(relay.output),
  ]);
  expect(Buffer.concat(filesIn(relay.data)).includes(put.request.envelopes[0])).toBe(true);
  for (const text of [marker, ann.home, "builder"]) {
    for (const encoding of ["utf8", "utf16le"]) expect(known.includes(Buffer.from(text, encoding))).toBe(false);
  }

  // Neither keys nor the invite are in a log or the journal.
  const actors = await ann.boss.request("actor.log", { who: ann.team.actor });
  const records = [
    JSON.stringify([actors, await ann.log(id), [...ann.views.values()]]),
    ...filesIn(ann.paths.logs),
  ].join();
  for (const secret of [seedOf(ann), invite.slice(-40), words]) expect(records).not.toContain(secret);
});
