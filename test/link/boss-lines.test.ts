import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { piCli } from "../support/pi.ts";
import { dist } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";
import { startComputer, startLocalRelay } from "./setup.ts";

test("typed in pi, each act is confirmed first, and the invite shows on a screen that no model or session sees", async () => {
  const [relay, ann, bob] = await Promise.all([startLocalRelay(), startComputer("ann"), startComputer("bob")]);
  const pi = terminal(ann, [process.execPath, piCli], { cwd: ann.project, rows: 50 });
  const enter = (text, on = pi) => {
    on.type(text);
    on.keys("Enter");
  };
  await pi.shows("member");

  enter(`/boss link create ${relay.origin} .`);
  await pi.shows("One-time token");
  enter(await relay.quickToken());
  await pi.shows("Run sb link create?");
  expect(ann.view.teams).toEqual([]);
  pi.keys("Enter");
  await pi.shows("Created team");

  enter("/boss link rotate app");
  await pi.shows("Run sb link rotate?");
  pi.keys("Escape");
  await pi.shows("not confirmed, so nothing was done");
  expect((await ann.ask("link")).teams[0].epoch).toBe(1);

  enter("/boss link service --user builder");
  await pi.shows("User=builder");

  enter("/boss link invite app");
  await pi.shows("Run sb link invite?");
  pi.keys("Enter");
  const screen = await pi.shows("Only you see this");
  const { invite } = await ann.ask("link.invite.show");
  expect(screen.replaceAll(/\s/g, "")).toContain(invite);
  expect(screen).toMatch(/[█▀▄ ]{40}/);
  pi.keys("Enter");
  expect(await pi.shows("The invite is open")).not.toContain("sb-invite:");

  // Its model can only ask for an invite, and never sees one.
  enter(ann.model.script(call("link_request", { action: "invite", reason: "Bob wants in" })));
  const request = await ann.confirm();
  expect(request.text).toContain('Make an invite to app.\nIts reason: "Bob wants in"');
  expect((await ann.ask("link")).teams[0].invites).toHaveLength(1);
  await ann.ask("link.confirm", { id: request.id, verdict: "allow" });
  const told = await ann.model.request((one) => JSON.stringify(one.messages).includes("was approved, and is done"));
  expect(JSON.stringify(told)).not.toMatch(/sb-invite:|sbt_/);
  expect((await ann.ask("link")).teams[0].invites).toHaveLength(2);

  // On a terminal, sb asks for what was left out.
  const shell = terminal(bob, [process.execPath, join(dist, "sb.cjs"), "link", "join"], { cwd: bob.project });
  await shell.shows("Invite:");
  enter(invite, shell);
  await shell.shows("Project folder [.]:");
  shell.keys("Enter");
  const { words, folder } = await bob.sees(() => bob.team);
  await shell.shows(`Your safety words: ${words}`);
  expect(folder).toBe(bob.project);
});
