import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { trainChanges } from "../../machines/train/changes.ts";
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
  return landingOf(depot);
}

function landingOf(depot) {
  const [from, commit] = depot.git("rev-parse", "main", "car").split("\n");
  const site = { repository: depot.repo, rules: { base: "main", timeoutMinutes: 5 }, env: { ...net.env } };
  const land = () => landLocally(site, from, { from, commit, inDoubt: false });
  return { depot, site, land, status: () => depot.git("status", "--porcelain") };
}

function failAtM(depot) {
  depot.write(".git/info/attributes", "m filter=big\n");
  depot.git("config", "filter.big.required", "true");
  depot.git("config", "filter.big.smudge", "false");
}

const pauseAfter = (event) => trainChanges.armLook({ context: { looks: 0 }, event }).effects[0].ms;

test("a fast-forward that fails midway is taken back, and the user's other work stays", async () => {
  const { depot, land, status } = landing();
  depot.write("README.md", "mine");
  depot.git("add", "README.md");
  depot.git("config", "filter.big.clean", "cat");
  failAtM(depot);
  const failure = await land();
  expect([failure.reason, status()]).toEqual([expect.stringContaining("filter big failed"), "M  README.md"]);
  expect(pauseAfter(failure)).toBe(60_000);

  depot.git("config", "filter.big.smudge", "cat");
  const refusing = '#!/bin/sh\n[ "$1" != prepared ] || ! grep -q refs/heads/main\n';
  const hook = depot.write(".git/hooks/reference-transaction", refusing, { mode: 0o755 });
  expect([(await land()).type, status()]).toEqual(["obstructed", "M  README.md"]);

  rmSync(hook);
  expect([(await land()).type, status(), depot.read("a")]).toEqual(["landed", "M  README.md", "1\r\n"]);
});

test("what the user saves, empties, deletes or has staged while a fast-forward fails stays so", async () => {
  const { depot, site, land, status } = landing();
  const afterGit = (verb, script) =>
    net.write(
      "bin/git",
      `#!/bin/sh\nPATH=\${PATH#*:}; git "$@"; code=$?; cd "$2"; case "$*" in *" ${verb} "*) ${script};; esac; exit $code`,
      { mode: 0o755 },
    );
  site.env.PATH = `${net.home}/bin:${net.env.PATH}`;
  depot.write("a", "mine");
  afterGit("merge", ": > b; rm gone");
  expect([pauseAfter(await land()), status()]).toEqual([1000, "M a\n M b\n D gone"]);

  depot.git("checkout", ".");
  depot.git("checkout", "car", "b");
  failAtM(depot);
  afterGit("diff-files", "echo mine > a");
  await land();
  expect([status(), depot.read("a")]).toEqual(["M a\nM  b", "mine\n"]);
});

test("a link that takes a folder's place, or gives way to one, is not looked through", async () => {
  const depot = new Depot(net, { files: { "folder/x": "0", "other/x": "1", "other/y/z": "" } });
  const commitLink = (name) => {
    symlinkSync("other", join(depot.repo, name));
    depot.git("add", "-A");
    depot.git("commit", "-qm", name);
  };
  commitLink("link");
  depot.branches({ car: { "folder/x": null, link: null, "link/y": "", m: "" } });
  depot.git("switch", "-q", "car");
  commitLink("folder");
  depot.git("switch", "-q", "main");
  failAtM(depot);
  const { land, status } = landingOf(depot);

  expect([(await land()).reason, status()]).toEqual([expect.stringContaining("filter big failed"), ""]);
});

test("after a power cut in a fast-forward, the next one takes back git's files and keeps one edited since", async () => {
  const { depot, land, status } = landing();
  // The copy is the checkout as a power cut at that moment would leave it.
  depot.git("config", "filter.big.smudge", 'cp -R "$PWD" "$PWD.cut"; kill -9 $PPID');
  expect((await land()).reason).toContain("SIGKILL");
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
