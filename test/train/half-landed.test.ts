import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { landLocally } from "../../src/train/land.ts";
import { Depot } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const net = sharedNet({ up: false });

/** Git writes in the order of the names, so the filter of `m` runs with some files written and some still to come. */
function landing() {
  const files = {
    ".gitattributes": "m filter=big\n* text eol=crlf\n",
    a: "0\r\n",
    b: "0\r\n",
    c: "",
    gone: "0\r\n",
    z: "",
  };
  const depot = new Depot(net, { files });
  depot.branches({ car: { a: "1\n", b: "1\n", c: null, "c/in/new": "1\n", gone: null, m: "1\n", z: "1\n" } });
  const [from, commit] = depot.git("rev-parse", "main", "car").split("\n");
  const site = { repository: depot.repo, rules: { base: "main", timeoutMinutes: 5 }, env: net.env };
  const land = () => landLocally(site, from, { from, commit, inDoubt: false });
  return { depot, land, status: () => depot.git("status", "--porcelain") };
}

test("a fast-forward that fails midway is taken back, and the user's other work stays", async () => {
  const { depot, land, status } = landing();
  depot.write("README.md", "mine");
  depot.git("add", "README.md");
  depot.git("config", "filter.big.clean", "cat");
  depot.git("config", "filter.big.required", "true");
  depot.git("config", "filter.big.smudge", "false");
  expect([(await land()).reason, status()]).toEqual([expect.stringContaining("filter big failed"), "M  README.md"]);

  depot.git("config", "filter.big.smudge", "cat");
  const refusing = '#!/bin/sh\n[ "$1" != prepared ] || ! grep -q refs/heads/main\n';
  const hook = depot.write(".git/hooks/reference-transaction", refusing, { mode: 0o755 });
  expect([(await land()).type, status()]).toEqual(["obstructed", "M  README.md"]);

  rmSync(hook);
  expect([(await land()).type, status(), depot.read("a")]).toEqual(["landed", "M  README.md", "1\r\n"]);
});

test("after a power cut in a fast-forward, the next one takes back git's files and keeps one edited since", async () => {
  const { depot, land, status } = landing();
  // The copy is the checkout as a power cut at that moment would leave it.
  depot.git("config", "filter.big.smudge", 'cp -R "$PWD" "$PWD.cut"; kill -9 $PPID');
  await expect(land()).rejects.toThrow("SIGKILL");
  expect(status()).toBe("");
  rmSync(depot.repo, { recursive: true });
  renameSync(`${depot.repo}.cut`, depot.repo);
  depot.git("config", "filter.big.smudge", "cat");
  depot.write("b", "mine");
  expect((await land()).reason).toContain("index.lock");

  rmSync(join(depot.repo, ".git/index.lock"));
  expect([(await land()).reason, status(), depot.read("b")]).toEqual([expect.stringMatching(/\tb\n/), "M b", "mine"]);
  depot.git("checkout", "b");
  expect([(await land()).type, status()]).toEqual(["landed", ""]);
});
