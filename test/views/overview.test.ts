import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { holdRuns, startComputer, startRelay } from "../link/setup.ts";
import { goTo } from "../support/browser.ts";
import { call, say, together } from "../support/model.ts";
import { dist } from "../support/test-net.ts";
import { main, towerNet, userText } from "../tower/real-net.ts";
import { hostile, look, press, section, sees, sharedPage, submit } from "./look.ts";
import { mainsOfShop } from "./shop.ts";

// The tests run in order: the spend that is charted is that of the towers before.
const shared = sharedPage(towerNet({ slots: { max: 1 } }));
const lead = mainsOfShop(shared);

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
  await net.agent("namesake", { cwd: net.repo("old/shop") });
  await sees(page, /Talk to the tower of \S+\/shop/);
  await press(page, "Runs");
  await press(page.getByRole("listitem").filter({ hasText: "Told the head" }), "Transcript");
  await sees(page, "Report on the checks");
});

test("spend is charted, a budget is set, and who waits for a slot is shown", async () => {
  const { net, page } = shared;
  for (const label of ["cat", "sort"]) {
    const child = spawn(process.execPath, [join(dist, "sb.cjs"), "slot", "--", label], { cwd: net.home, env: net.env });
    net.onClose(() => child.stdin.end());
  }
  await goTo(page, "spend");
  await sees(page, "1 of 1 in use · 1 waiting");
  // A tower's last turn may still be booked, and on another day than its first.
  const uncharted = async () => {
    const { rows } = await net.boss.request("cost", { by: "day", since: "30d" });
    const charted = await page.getByRole("img", { name: "Spend by day" }).getAttribute("aria-label");
    expect(rows).not.toEqual([]);
    return rows.filter(({ cost }) => !charted.includes(`$${cost.toFixed(4)}`));
  };
  await expect.poll(uncharted, { timeout: 30_000 }).toEqual([]);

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
    "What teammates call this computer": "ann",
  });
  await press(page, "Invite");
  const invite = await page.getByRole("dialog").locator("pre").textContent();
  await look(page, "invite");

  const { words } = await bob.ask("link.join", { invite, dir: bob.project });
  await press(page, words);
  await bob.sees(() => bob.team?.members.some(({ name }) => name === "ann"));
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
