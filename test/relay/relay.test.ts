import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { parse } from "../../src/relay/options.ts";
import { newIdentity, newSlot, PaperTeam } from "../link/paper-team.ts";
import { startRelay } from "../link/setup.ts";
import { relayProgram } from "./relay-process.ts";
import { visit } from "./visit.ts";

test("the relay lets in only a team's devices, holds them to their roles and quotas, and says why it refuses", async () => {
  const relay = await startRelay("--mail-mb", "0.01", "--rate", "200");
  const [team, second] = [new PaperTeam(2), new PaperTeam(1)];
  const [ann, bob] = team.devices;
  const token = await relay.quickToken();
  const founding = (one, given) =>
    visit(relay, one, one.devices[0], { found: { token: given, entry: one.entries[0] } });
  const put = (line, from, to, seq, payload = "") =>
    line.request({ type: "put", envelopes: [team.cipher(from).seal(to.id, "mail", seq, payload)] });

  expect(await (await fetch(`${relay.origin}/healthz`)).text()).toBe("ok\n");
  await expect(founding(team, "guess")).rejects.toThrow(/token is unknown or was used/);
  const anns = await founding(team, token);
  await expect(founding(second, token)).rejects.toThrow(/token is unknown or was used/);
  await expect(visit(relay, team, bob)).rejects.toThrow(/not in it/);
  await expect(put(anns.line, ann, bob, 1)).rejects.toThrow(/addressee is not in the team/);
  await anns.line.request({ type: "append", entry: team.entries[1] });
  await expect(visit(relay, team, { ...newIdentity(), keys: bob.keys })).rejects.toThrow(/wrong signature/);
  await expect(
    visit(relay, team, newIdentity(), { knock: { slot: newSlot(), sealed: Buffer.alloc(1) } }),
  ).rejects.toThrow(/invite has expired/);

  const bobs = await visit(relay, team, bob);
  await expect(put(bobs.line, ann, bob, 1)).rejects.toThrow(/not yours/);
  await expect(bobs.line.request({ type: "invite", slot: newSlot() })).rejects.toThrow(/only an admin/);
  await expect(put(anns.line, ann, bob, 1, "x".repeat(11_000))).rejects.toThrow(/quota of 0.01 MB/);
  for (let count = 0; count < 20; count++) await anns.line.request({ type: "invite", slot: newSlot() });
  await expect(anns.line.request({ type: "invite", slot: newSlot() })).rejects.toThrow(/at most 20 open invites/);

  const removal = team.change(ann, { type: "remove", device: bob.id });
  await anns.line.request({ type: "append", entry: removal });
  expect((await bobs.ended).message).toMatch(/not in it/);
  expect(bobs.frames.at(-1).entries.map((entry) => entry.equals(removal))).toEqual([true]);

  const flood = Array.from({ length: 1000 }, () => anns.line.request({ type: "uninvite", slot: newSlot() }));
  const refused = (await Promise.allSettled(flood)).find(({ reason }) => reason);
  expect(refused.reason.message).toMatch(/quota of 200 envelopes a second/);
  anns.line.send({ type: "nonsense" });
  expect((await anns.ended).code).toBe("relay-failed");
  await visit(relay, team, ann);
  expect(relay.output).not.toContain(token);
});

test("wrong usage is named", () => {
  const args = [relayProgram, "serve", "--nats", "http://me:sesame@127.0.0.1"];
  expect(spawnSync(process.execPath, args, { env: {}, encoding: "utf8" })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^straw-relay: nats.0: must be like nats:[^@]*$/),
  });
  expect(() => parse(["serve", "--port", "many"])).toThrow(/^port: /);
  expect(() => parse(["token", "--data", "x", "--replicas", "3"])).toThrow("--replicas needs --nats");
  expect(() => parse(["start"])).toThrow("token or serve");
});
