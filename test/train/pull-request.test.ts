import { join } from "node:path";
import { expect, test } from "vitest";
import { gitRailway } from "../../src/train/git-railway.ts";
import { Slots } from "../../src/train/slots.ts";
import { polled } from "../fleet/support.ts";
import { startNet } from "../support/net.ts";
import { Depot, linesOf } from "./depot.ts";
import { standInForGh } from "./gh-stand-in.ts";

test("through pull requests, green lands at the checked head despite a flake, and red checks and reviews go back to the author", async () => {
  const net = await startNet({ up: false });
  net.env.PATH = `${join(net.home, "bin")}:${net.env.PATH}`;
  await net.up();
  const depot = new Depot(net, { pullRequest: true });
  const remote = depot.addRemote();
  net.write(join(remote, "hooks/update"), '#!/bin/sh\n[ "$1" != refs/heads/main ]\n', { mode: 0o755 });
  const author = await net.agent("author", { cwd: depot.repo });
  const host = await standInForGh(net, remote);
  const { pulls } = host;

  await author.request("train.add", { branches: depot.branches({ good: { good: "" }, red: { "hosted-bad": "" } }) });
  host.baseStatus = "failure";
  const { hold, states } = await depot.depart();
  expect([hold.text, states]).toEqual([expect.stringContaining("but so does main"), { good: "riding", red: "riding" }]);
  Object.assign(host, { baseStatus: null, flakyPull: 2 });
  expect((await depot.depart()).states).toEqual({ good: "landed", red: "dropped" });

  expect((await author.received("was dropped")).content).toMatch(/red .*pull\/5: ci \(https:\/\/example.org\/run\)/);
  expect(pulls.map(({ title }) => title.slice("Merge ".length))).toEqual(["good, red", "good", "good", "red", "red"]);
  expect(pulls[2].state).toBe("MERGED");
  expect(linesOf(join(net.home, "passed"))).toContain(pulls[2].headRefOid);
  expect(depot.git("rev-parse", "main")).toBe(net.git(remote, "rev-parse", "main"));
  expect(depot.files()).toEqual(["good"]);

  await author.request("train.add", { branches: depot.branches({ odd: { disliked: "" } }) });
  expect((await depot.depart()).car.odd).toMatchObject({ state: "dropped", cause: "review" });
  expect((await author.received("rev: Not like this")).content).toContain("disliked:1: Rename it");
  await polled(() => pulls[0].state === "CLOSED");

  // A train that ends after the local base was deleted still takes its pull request back.
  net.git(remote, "branch", "sb-train/last", "main");
  const last = { number: 50, url: "last", head: "sb-train/last", state: "OPEN" };
  pulls.push(last);
  const site = { repository: depot.repo, env: net.env, rules: { base: "deleted", timeoutMinutes: 5 } };
  await gitRailway(new Slots(net.home)).clear(site, { train: "last", cars: [], pullRequest: last.url });
  expect([last.state, net.git(remote, "branch", "--list", last.head)]).toEqual(["CLOSED", ""]);
});
