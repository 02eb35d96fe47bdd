import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import recording from "../claude/recorded.json" with { type: "json" };
import { holdRuns, startComputer, startRelay } from "../link/setup.ts";
import { confirm } from "../queue/watch-queue.ts";
import { goTo } from "../support/browser.ts";
import { bash, call, plan, say, together } from "../support/model.ts";
import { dist } from "../support/test-net.ts";
import { main, towerNet, userText } from "../tower/real-net.ts";
import { Depot } from "../train/depot.ts";
import { hostile, look, press, sees, sharedPage, submit } from "./look.ts";

// The tests are one working day, in order: the spend that is charted is that of the tests before.
const shared = sharedPage(towerNet({ slots: { max: 1 } }));
const mains = new Map();

/** A main that is only a protocol client, in the repository `shop`. */
async function lead(name) {
  shared.depot ??= new Depot(shared.net, { name: "shop", slots: 2, files: { "cart.js": "export const total = 0;\n" } });
  if (!mains.has(name)) mains.set(name, await main(shared.net, name, shared.depot.repo));
  return mains.get(name);
}

/** A text asks for permission. Returns once the item is in the queue. */
async function ask(name, input) {
  const agent = await lead(name);
  const outcome = typeof input === "string" ? confirm(agent, input) : agent.request("ask", input);
  await agent.request("session.status", {});
  return { outcome };
}

const section = (page, name) => page.locator(".section", { has: page.getByRole("heading", { name, exact: true }) });

test("the queue takes each kind of answer, and shows what agents wrote as text", async () => {
  const { page } = shared;
  const permit = await ask("deploy", `Bash: rm -rf build && npm run release\n${hostile}`);
  const approve = await ask("checkout", {
    kind: "plan",
    question: "## Split the cart\n1. Move `total` out\n2. Add tests",
  });
  const pick = await ask("search", {
    question: "Which **index** should the catalogue use?",
    options: ["SQLite FTS", "Postgres", "Keep the scan"],
  });
  const reply = await ask("billing", { question: `What is the VAT rate? ${hostile}` });
  await goTo(page, "queue");
  const card = page.getByRole("article");

  await sees(card, "<script>window.ran=1</script>");
  await look(page, "queue");
  await press(card, "Deny");
  expect(await permit.outcome).toMatchObject({ verdict: "deny", by: "boss" });
  await press(card, "Reject with a reason…");
  await submit(page, { "What should it do instead?": "Tests first" });
  expect(await approve.outcome).toMatchObject({ verdict: "deny", reason: "Tests first" });
  await sees(card, "Postgres");
  await look(page, "queue-item");
  await card.getByRole("button", { name: "Postgres" }).click();
  expect(await pick.outcome).toMatchObject({ picks: [["Postgres"]] });
  await card.getByLabel("Your answer").fill("allow");
  await page.keyboard.press("Enter");
  expect(await reply.outcome).toMatchObject({ verdict: "reply", text: "allow" });
  await sees(page, "Nobody waits for you");
});

test("Zen keeps a card while it is read, says when it is settled elsewhere, and a double Enter answers only one", async () => {
  const { net, page } = shared;
  const open = async () => (await net.boss.request("queue", {})).map(({ text }) => text);
  // The page's clock stands still, except while the boss reads.
  const read = async () => page.clock.setFixedTime((await page.evaluate("Date.now()")) + 5000);
  await read();
  await goTo(page, "zen");
  await sees(page, "Nothing needs you");
  await ask("search", { question: "May I drop the old index?", options: ["Yes", "No"] });
  await sees(page, "1 thing for you");
  await look(page, "zen");
  const card = page.getByRole("article");
  expect(await card.count()).toBe(0);

  await page.keyboard.press("Enter");
  await sees(card, "old index");
  const first = await ask("deploy", "git push");
  await ask("billing", "rm -rf data");
  await sees(page, "3 waiting");
  expect(await card.textContent()).toContain("old index");
  await net.boss.request("queue.answer", { id: (await net.boss.request("queue", {})).at(-1).id, answer: "No" });
  await sees(card, "Settled elsewhere");
  expect(await card.getByRole("button", { name: "Yes" }).isDisabled()).toBe(true);
  await look(page, "zen-settled");

  await press(card, "Go on");
  await press(page, "Show the next");
  await sees(card, "git push");
  await read();
  await page.keyboard.press("Enter");
  expect(await first.outcome).toMatchObject({ verdict: "allow" });
  await sees(page, "deploy: allowed");
  await page.keyboard.press("Enter");
  await sees(card, "rm -rf data");
  await page.keyboard.press("Enter");
  await card.getByRole("button", { name: "Allow" }).dispatchEvent("click", { detail: 2 });
  await card.getByText("What led to this").click();
  await sees(card, "Nothing yet");
  expect(await open()).toEqual(["rm -rf data"]);

  await read();
  await page.keyboard.press("s");
  await sees(page, "1 snoozed");
  expect(await open()).toEqual([]);
  await page.clock.setSystemTime(Date.now());
});

test("auto mode is switched on, and ends in its report", async () => {
  const { page } = shared;
  await goTo(page, "queue");
  await press(page, "Auto mode");
  await page.getByLabel("Until").fill("soonish");
  await press(page, "Switch on");
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await submit(page, { Until: "8h" });
  await (await ask("search", { question: "Which font?" })).outcome;
  await (await ask("deploy", "curl example.org")).outcome;

  await press(page, "I am back");

  await sees(page, "search: Which font?");
  await sees(page, "deploy: curl example.org");
  await look(page, "report");
});

test("the board follows todos and claims, and the boss revokes a claim", async () => {
  const { page } = shared;
  await goTo(page, "board");
  const [checkout, search, billing] = [await lead("checkout"), await lead("search"), await lead("billing")];
  for (const [subject, status] of [
    ["Map the flow", "completed"],
    ["Split the cart", "in_progress"],
    ["Add tests"],
    ["Update the docs"],
  ])
    await checkout.request("session.todo", { action: "create", subject, status });
  await search.request("board.set", { now: "Rebuilding the index", items: ["Compare the rankings"] });
  await billing.request("board.set", { now: hostile });
  await checkout.request("claims.change", { claim: ["cart.js", "port:3000"] });
  await search.request("claims.change", { claim: ["port:3000"] });

  await sees(page, "1 of 4 done");
  await look(page, "board");
  await press(page, "2 claims");
  await sees(page, "search waits for checkout");
  await look(page, "claims");
  await press(page.getByRole("listitem").filter({ hasText: "checkout holds it" }), "Revoke");
  await submit(page);
  await sees(page, "search holds it");
});

test("the boss talks to the head and sees what it handed on, then a tower's runs and memory", async () => {
  const { net, page } = shared;
  await lead("checkout");
  const summary = net.model.script(say("**shop** is green, and the cart work is on its way."));
  const answer = together(
    call("tower_send", { head: true, message: `All green ${summary}` }),
    call("tower_done", { note: "Told the head that the checks pass" }),
  );
  const handOn = call("tower_send", { workspace: "shop", message: `Report on the checks ${net.model.script(answer)}` });
  await goTo(page, "towers");
  await page
    .getByLabel("Message the head tower")
    .fill(`Is everything green? ${net.model.script(handOn, say("I asked shop."))}`);
  await page.keyboard.press("Enter");

  await sees(page, "the cart work is on its way");
  await page.getByText("Handed to").click();
  await sees(page.locator("dl"), "Is everything green?");
  await sees(page.locator("dl"), "All green");
  await look(page, "head");

  await page.getByRole("navigation", { name: "Towers" }).getByText("shop").click();
  const propose = (request) =>
    call("tower_memory", {
      text: "Never deploy on Fridays",
      cites: userText(request).match(/\[sb message (\S+) from the boss\]/)[1],
    });
  await page
    .getByLabel("Message the tower of shop")
    .fill(`No Friday deploys ${net.model.script(propose, say(`Proposed. ${hostile}`))}`);
  await page.keyboard.press("Enter");
  await sees(page, "Proposed.");
  await press(page, "Runs");
  await sees(page, "Told the head that the checks pass");
  await look(page, "tower-runs");
  await press(page, "Memory");
  await sees(page, "Never deploy on Fridays");
  await look(page, "tower-memory");
  await press(page, "Confirm");
  await press(page, "Edit");
  await submit(page, { "In at most": "Never deploy after noon on Fridays" });
  expect(await net.boss.request("memory", { workspace: "shop" })).toMatchObject([
    { state: "kept", text: "Never deploy after noon on Fridays" },
  ]);
  await press(page, "Delete this entry");
  await submit(page);
  for (const title of ["Standing instructions", "Decisions"]) {
    await press(section(page, title), "Add");
    await submit(page, { "In at most": `One of the ${title}` });
    await sees(section(page, title), `One of the ${title}`);
  }
  expect((await net.boss.request("memory", { workspace: "shop" })).map(({ kind }) => kind).sort()).toEqual([
    "decision",
    "instruction",
  ]);

  await press(page, "Talk");
  await press(page, "Start afresh");
  await sees(page, "Talk to the tower of shop");
  await press(page, "Runs");
  await press(page.getByRole("listitem").filter({ hasText: "Told the head" }), "Transcript");
  await sees(page, "Report on the checks");
});

test("a worker's diff is shown, its branch joins a train, and the train's search for a culprit is drawn", async () => {
  const { net, page } = shared;
  await lead("checkout");
  const pi = await net.pi({ cwd: shared.depot.repo, name: "cart" });
  net.write("change", `export const total = (items) => items.length;\n// ${hostile}\n`);
  const task = net.model.script(
    bash("cp ~/change cart.js && git commit -qam 'Count the items' && touch notes.txt"),
    say("Done"),
  );
  await pi.run(net.model.script(plan(), call("subagent", { name: "alpha", agent: "worker", task })));
  await pi.received("alpha finished");

  await goTo(page, "actor/cart/talk");
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Attach" }).click();
  const buffer = Buffer.alloc(600_000, "shot");
  await (await chooser).setFiles({ name: "shot.png", mimeType: "image/png", buffer });
  const draft = await page.waitForFunction(() => document.querySelector("textarea").value.trim());
  expect(readFileSync(await draft.jsonValue()).equals(buffer)).toBe(true);

  await goTo(page, "actor/alpha/diff");

  await sees(page, "+export const total = (items)");
  await sees(page, "?? notes.txt");
  await look(page, "diff");
  await press(page, "Add to train");
  await sees(page, "sb/alpha has uncommitted changes");
  net.git((await net.boss.request("actor.show", { who: "alpha" })).context.worktree.path, "clean", "-f");
  await press(page, "Add to train");
  await sees(page, "waiting");
  expect((await net.sb("diff", "alpha")).stdout).toMatch(/Count the items\n\n\+2 -1 +cart.js/);

  const { depot } = shared;
  const bad = 'bad<img src=x onerror="window.ran=1">';
  await depot.add(depot.branches({ search: { s: "" }, coupons: { [bad]: "" }, docs: { d: "" }, login: { l: "" } }));
  await goTo(page, "trains");
  await press(page, "Hold docs");
  await press(page, "Release docs");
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
  await press(page, "Set up");
  await submit(page, { Repository: "~/wiki", "The command that must pass": "test -e ~/green" });
  await sees(page, "test -e ~/green");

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
  net.write("green", "");
  await hold.getByRole("button").first().click();
  await sees(page, "Past trains");
  expect(net.git(repo, "ls-tree", "--name-only", "main").split("\n")).toEqual(["README.md", "faq"]);
});

test("a workspace is opened, stashed, brought back and closed", async () => {
  const { net, page } = shared;
  net.repo("blog");
  await goTo(page, "sessions");
  const blog = section(page, "blog");

  await press(page, "Open a workspace");
  await submit(page, { Folder: "~/blog", Request: "Write the post", Name: "writer" });
  await net.model.request("Write the post");
  await sees(blog, "main · idle");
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
});

test("spend is charted, a budget is set, and who waits for a slot is shown", async () => {
  const { net, page } = shared;
  for (const label of ["cat", "sort"]) {
    const child = spawn(process.execPath, [join(dist, "sb.cjs"), "slot", "--", label], { cwd: net.home, env: net.env });
    net.onClose(() => child.stdin.end());
  }
  await goTo(page, "spend");
  await sees(page, "1 of 1 in use · 1 waiting");
  const { total } = await net.boss.request("cost", {});
  expect(await page.getByRole("img", { name: "Spend by day" }).getAttribute("aria-label")).toContain(
    `$${total.cost.toFixed(4)}`,
  );

  await press(page, "Set");
  await page.getByRole("dialog").getByRole("combobox").first().selectOption("net");
  await submit(page, { Dollars: "12.5" });
  await sees(page, "of $12.50 today");
  await look(page, "spend");
  await page.getByRole("listitem").filter({ hasText: "of $12.50" }).getByRole("button").click();
  await submit(page);
  await page.getByText("of $12.50").waitFor({ state: "detached" });
  await press(page, "Pause the net");
  await press(page, "Resume the net");
  await sees(page, "Pause the net");
});

test("a team is made and joined from Settings, and the teammate's work shows on the board", async () => {
  const { net, page } = shared;
  await lead("checkout");
  const [relay, bob] = await Promise.all([startRelay(), startComputer("bob")]);
  holdRuns(bob);
  await goTo(page, "settings/teams");
  await press(page, "Create");
  await submit(page, {
    "The project's folder": shared.depot.repo,
    Relay: relay.origin,
    "One-time token": relay.token(),
  });
  await press(page, "Invite");
  const invite = await page.getByRole("dialog").locator("pre").textContent();
  await look(page, "invite");

  const { words } = await bob.ask("link.join", { invite, dir: bob.project });
  await press(page, words);
  await press(page, "Trust: reply");
  await page.getByLabel("Level").selectOption("forward");
  await submit(page);
  await press(page, "Write to the tower on bob");
  await submit(page, { Message: hostile });
  await bob.got("<script>");
  await sees(page, "Trust: forward");
  await sees(page, "to bob");
  await look(page, "teams");

  await (await main(bob, "payments", bob.project)).request("board.set", { now: hostile, items: ["Refunds"] });
  await goTo(page, "board");
  await sees(page, "Refunds");
  await page.getByText("Refunds").scrollIntoViewIfNeeded();
  await look(page, "teammates");
  await goTo(page, "settings/teams");
  await press(page, "Make bob an admin");
  await submit(page);
  await page.getByRole("button", { name: "Make bob a member" }).waitFor();
  const { epoch } = (await net.boss.request("link", {})).teams[0];
  await press(page, "Rotate key");
  await sees(page, `key ${epoch + 1}`);
  await press(page, "Remove bob");
  await submit(page);
  expect((await net.boss.request("link", {})).teams[0].members).toHaveLength(1);
  await press(page, "Leave");
  await submit(page);
  await sees(page, "No team yet");

  const { team } = await bob.ask("link.create", { relay: relay.origin, dir: bob.repo("other"), token: relay.token() });
  await press(page, "Join");
  await submit(page, {
    "The invite": (await bob.ask("link.invite", { team })).invite,
    "The project's folder": shared.depot.repo,
  });
  expect((await page.locator(".safety-words").textContent()).split(" ")).toHaveLength(4);
});

test("Claude Code's command is edited, and its several questions are answered in one form", async () => {
  const { net, page } = shared;
  async function hook(name) {
    const input = JSON.stringify({ ...recording.payloads[name], session_id: "one", cwd: net.home });
    return JSON.parse((await net.sb("hook", { input })).stdout).hookSpecificOutput;
  }
  await hook("SessionStart");
  await goTo(page, "queue");
  const card = page.getByRole("article");
  const permitted = hook("PermissionRequest Bash");
  await page.getByRole("region", { name: "Items" }).getByText("touch allowed").click();
  await press(card, "Edit…");
  expect(await page.getByRole("dialog").locator("textarea").inputValue()).toBe("touch allowed");
  await submit(page, { Command: "touch other" });
  expect((await permitted).decision).toMatchObject({ behavior: "allow", updatedInput: { command: "touch other" } });

  const asked = hook("PreToolUse AskUserQuestion");
  await page.getByRole("region", { name: "Items" }).getByText("Which store?").click();
  await card.getByLabel("Your own answer to: Which store?").fill("Redis");
  for (const system of ["Linux", "BSD"]) await card.getByRole("button", { name: system }).click();
  await sees(card.getByRole("button", { name: "macOS" }), "Use macOS");
  await look(page, "queue-questions");
  await press(card, "Send answers");
  expect((await asked).updatedInput.answers).toEqual({ "Which store?": "Redis", "Which systems?": "Linux, BSD" });
});
