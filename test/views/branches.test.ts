import { join } from "node:path";
import { expect, test } from "vitest";
import { goTo } from "../support/browser.ts";
import { bash, gate, say } from "../support/model.ts";
import { towerNet, userText } from "../tower/real-net.ts";
import { hostile, look, press, section, sees, sharedPage, submit } from "./look.ts";
import { mainsOfShop } from "./shop.ts";

const shared = sharedPage(towerNet({ planFirst: false, slots: { max: 1 } }));
const lead = mainsOfShop(shared);

test("a worker's diff is shown, its branch joins a train, and the train's search for a culprit is drawn", async () => {
  const { net, page } = shared;
  const cart = await lead("cart");
  net.write("change", `export const total = (items) => items.length;\n// ${hostile}\n`);
  const task = net.model.script(
    bash("cp ~/change cart.js && git commit -qam 'Count the items' && touch notes.txt"),
    say("Done"),
  );
  const launcher = { model: null, models: [], trusted: null };
  await cart.request("subagent.start", { name: "alpha", agent: "worker", task, launcher });
  await cart.received("alpha finished");

  await goTo(page, "actor/alpha/diff");

  await sees(page, "+export const total = (items)");
  await sees(page, "?? notes.txt");
  await look(page, "diff");
  await press(page, "Add to train");
  await sees(page, "sb/alpha has uncommitted changes");
  net.git((await net.boss.request("actor.show", { who: "alpha" })).context.worktree.path, "clean", "-f");
  await press(page, "Add to train");
  await sees(page.getByRole("region", { name: "Diff" }), "waiting");
  expect((await net.sb("diff", "alpha")).stdout).toMatch(/Count the items\n\n\+2 -1 +cart.js/);

  const { depot } = shared;
  const bad = 'bad<img src=x onerror="window.ran=1">';
  await depot.add(depot.branches({ search: { s: "" }, coupons: { [bad]: "" }, docs: { d: "" }, login: { l: "" } }));
  await goTo(page, "trains");
  await press(page, "Hold docs");
  await press(page, "Release docs");
  await page.getByRole("button", { name: "Hold docs" }).waitFor();
  await press(page, "Depart now");
  await sees(page, "Past trains");
  const fates = await page
    .getByRole("list", { name: "Cars" })
    .locator("li")
    .evaluateAll((cars) => cars.map(({ title }) => title));
  expect(fates.sort()).toEqual([
    "coupons: dropped",
    "docs: landed",
    "login: landed",
    "sb/alpha: landed",
    "search: landed",
  ]);
  await look(page, "trains");
  await page
    .getByRole("button", { name: /coupons.*failed/ })
    .first()
    .click();
  await sees(page.getByRole("dialog"), `broken by ${bad}`);
  await look(page, "train-log");
  await goTo(page, "actor/shop-train-1/cars");
  await sees(page.getByRole("region", { name: "Cars", exact: true }), "4 landed, 1 dropped");
});

test("a train is set up, cars are added and withdrawn, and a held train is sent on", async () => {
  const { net, page } = shared;
  const repo = net.repo("wiki");
  for (const branch of ["faq", "intro"]) {
    net.git(repo, "switch", "-qc", branch, "main");
    net.write(join(repo, branch), "");
    net.git(repo, "add", branch);
    net.git(repo, "commit", "-qm", branch);
  }
  net.git(repo, "switch", "-q", "main");
  await goTo(page, "trains");
  await sees(page, "Lands on");
  await press(page, "Set up");
  await submit(page, { Repository: "~/wiki", "The command that must pass": "sh ~/green" });
  await sees(page, "sh ~/green");

  await press(page, "Add");
  await page.getByLabel("Branches", { exact: true }).fill("nowhere");
  await press(page, "Queue");
  await sees(page.getByRole("dialog").getByRole("alert"), "nowhere");
  await submit(page, { Branches: "faq intro", Note: "For the launch" });
  await press(page, "Withdraw intro");
  await sees(page, "withdrawn");
  await press(page, "Depart now");
  const hold = page.locator(".train-hold");
  await hold.getByRole("button").first().waitFor();
  await look(page, "train-held");
  await page
    .getByRole("button", { name: /the base alone/ })
    .first()
    .click();
  await press(page.getByRole("dialog"), "Close");
  net.write("green", `until test -e ~/read; do sleep 0.05; done`);
  await hold.getByRole("button").first().click();
  await page.getByRole("button", { name: /running/ }).click();
  net.write("read", "");
  await sees(page, "Past trains");
  await sees(page.getByRole("dialog"), "passed");
  await press(page.getByRole("dialog"), "Close");
  expect(net.git(repo, "ls-tree", "--name-only", "main").split("\n")).toEqual(["README.md", "faq"]);
});

test("a workspace is opened, stashed, brought back and closed", async () => {
  const { net, page } = shared;
  net.repo("blog");
  await goTo(page, "sessions");
  const blog = section(page, "blog");

  await press(page, "Open a workspace");
  const writing = gate();
  await submit(page, { Folder: "~/blog", Request: `Write the post ${net.model.script(writing)}`, Name: "writer" });
  expect(userText(await writing.reached)).toContain("Write the post");
  // It was idle before its request too, and a busy agent is not stashed.
  await sees(blog, "main · working");
  writing.open();
  await sees(blog, "main · idle");
  await expect.poll(() => net.boss.request("messages.queued", { who: "writer" }), { timeout: 30_000 }).toEqual([]);
  await press(blog, "Stash");
  await submit(page);
  await sees(page, "Bring back");
  await look(page, "sessions");
  await press(page, "Bring back");
  await submit(page);
  await press(blog, "Open");
  await page.getByRole("dialog").getByRole("combobox").selectOption("member");
  await submit(page, { Name: "editor" });
  await sees(blog, "member · ");
  await press(blog, "Close writer");
  await page.getByRole("dialog").getByRole("combobox").selectOption("tab");
  await submit(page);
  await net.actor("writer", "ended");

  const { pid } = await net.actor("editor", "online");
  process.kill(pid, "SIGKILL");
  await press(section(page, "Lost, as to a reboot"), "Bring back");
  await page.getByRole("dialog").getByRole("combobox").selectOption("headless");
  await submit(page);
  await press(blog, "Close editor");
  await press(page, "Cancel");
  await press(blog, "Close all");
  await submit(page);
  await blog.waitFor({ state: "detached" });
  expect(await net.boss.request("stash.list", {})).toEqual([]);

  const twins = await Promise.all(
    ["old", "new"].map(async (age) => {
      const cwd = net.repo(`${age}/notes`);
      const { id } = await net.agent(age, { cwd });
      await net.boss.request("stash", { workspace: cwd });
      return id;
    }),
  );
  await expect(net.boss.request("stash.drop", { workspace: "notes" })).rejects.toThrow("several are stashed");
  const stashed = section(page, "Stashed");
  await press(stashed.getByRole("listitem").filter({ hasText: "old/notes" }), "Drop");
  await submit(page);
  await stashed.getByText("old/notes").waitFor({ state: "detached" });
  await net.actor(twins[0], "gone.closed");
  expect(await net.boss.request("stash.list", {})).toMatchObject([{ id: twins[1] }]);
  await net.boss.request("stash.drop", { workspace: "notes" });
  await stashed.waitFor({ state: "detached" });
});
