import { expect, test } from "vitest";
import { sharedPair, startComputer } from "./setup.ts";

const shared = sharedPair();

test("an agent cannot act on the link, and what it requests is done only once the boss approves", async () => {
  const { ann, bob } = shared;
  const agent = await ann.agent("helper", { cwd: ann.project });
  const ask = (input) => agent.request("link.request", { reason: "It helps", ...input });
  const trusting = { action: "trust", device: "bob", level: "dispatch" };

  await expect(agent.request("link.trust", { device: "bob", level: "dispatch" })).rejects.toThrow(/only for: boss/);
  await expect(ask({ ...trusting, level: "all" })).rejects.toThrow(/trust: level/);
  await ann.ask("auto.on");
  const denied = await ask(trusting);
  await expect(agent.request("link.confirm", { id: denied.id, verdict: "allow" })).rejects.toThrow(/only for: boss/);
  expect((await ann.confirm()).text).toContain(`helper asks for sb link trust:\nTrust bob (${bob.id}) at dispatch`);
  await ann.ask("link.confirm", { id: denied.id, verdict: "deny" });
  await agent.received(`${denied.id} (trust) was denied`);
  expect(ann.member(bob).trust).toBe("reply");

  for (const request of [trusting, { action: "invite" }]) {
    const { id } = await ask(request);
    await ann.ask("link.confirm", { id, verdict: "allow" });
    await agent.received(`${id} (${request.action}) was approved, and is done`);
  }
  expect((await ann.ask("link")).teams).toMatchObject([
    { members: [{}, { trust: "dispatch" }], invites: [expect.any(Number)] },
  ]);
  expect(JSON.stringify(agent.messages)).not.toContain("sb-invite:");
  await ann.ask("link.invite.cancel");
});

test("invites work once, roles bind, and a device that leaves takes no key along", async () => {
  const { relay, ann, bob } = shared;
  const cat = await startComputer("bob");
  const team = ann.team.id;
  const create = (dir, token = "unknown") => cat.ask("link.create", { relay: relay.origin, dir, token });
  const join = (invite) => cat.ask("link.join", { invite, dir: cat.project });
  cat.write("app/src/a.ts", "");

  await expect(create("~")).rejects.toThrow(/home folder/);
  await expect(create("/")).rejects.toThrow(/home folder/);
  await expect(create("app/src")).rejects.toThrow(/belongs to the repository/);
  await expect(create("missing")).rejects.toThrow(/is no folder/);
  await expect(create("app")).rejects.toThrow(/token is unknown or was used/);
  expect(await cat.sb("link", "create", relay.origin, "app")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--token is missing"),
  });
  await expect(ann.create(relay)).rejects.toThrow(/is the project of team app/);

  const { invite: cancelled } = await ann.ask("link.invite");
  expect((await ann.ask("link.invite.show")).invite).toBe(cancelled);
  expect(await ann.ask("link.invite.cancel")).toEqual({ cancelled: 1 });
  await expect(ann.ask("link.invite.show")).rejects.toThrow(/no invite is open/);
  const wrong = await ann.knockedBy(cat);
  const decoy = ann.team.joins[0].choices.find((choice) => choice !== wrong.words);
  await expect(ann.ask("link.approve", { id: wrong.id, words: decoy })).rejects.toThrow(/invite is ended/);
  await expect(ann.ask("link.approve", { id: wrong.id, words: wrong.words })).rejects.toThrow(/nobody waits/);
  expect(await cat.sees(() => cat.view.notices[0]?.text)).toMatch(/other words were picked/);
  for (const invite of [cancelled, wrong.invite])
    await expect(join(invite)).rejects.toThrow(/invite has expired, was used/);

  // A join outlives both servers, and the joiner cannot take a name that is in use.
  const { id, words } = await ann.knockedBy(cat);
  await Promise.all([ann.killServer(), cat.killServer()]);
  await ann.up();
  await ann.sees(() => ann.team.state === "online");
  await ann.ask("link.approve", { id, words: ` ${words.toUpperCase().replaceAll(" ", ", ")}` });
  await cat.up();
  await bob.sees(() => bob.member(cat)?.online);
  expect(bob.member(cat).name).toBe(`bob-${cat.id.slice(0, 6)}`);

  for (const [command, input] of [
    ["link.invite", {}],
    ["link.rotate", {}],
    ["link.remove", { device: "ann" }],
    ["link.role", { device: "bob", role: "admin" }],
  ]) {
    await expect(bob.ask(command, { team, ...input })).rejects.toThrow(/only an admin of app/);
  }
  await expect(ann.ask("link.leave", { team })).rejects.toThrow(/last admin/);
  await expect(ann.ask("link.role", { team, device: "ann", role: "member" })).rejects.toThrow(/needs an admin/);
  await ann.ask("link.role", { team, device: bob.id.slice(0, 8), role: "admin" });
  await bob.sees(() => bob.team.role === "admin");
  await Promise.all([ann.ask("link.rotate", { team }), bob.ask("link.rotate", { team })]);
  await cat.sees(() => cat.team.epoch === 5);

  expect(await ann.ask("link.leave", { team })).toEqual({ team, told: true });
  await cat.sees(() => cat.team.epoch === 6 && !cat.member(ann));
  expect(await ann.ask("link")).toMatchObject({ teams: [], notices: [] });
  expect([bob.team.alarms, cat.team.alarms]).toEqual([[], []]);

  expect(await cat.ask("link.leave", { team, force: true })).toEqual({ team, told: false });
  await expect(join((await bob.ask("link.invite")).invite)).rejects.toThrow(/still lists this computer/);
  await relay.kill();
  await expect(create("app")).rejects.toThrow(/cannot be reached/);
});
