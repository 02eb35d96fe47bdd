import { afterAll, beforeAll, expect, test } from "vitest";
import { linkEnd } from "../link/link-end.ts";
import { desk, flawsOf, goTo, openPage } from "../support/browser.ts";
import { call, gate, plan, say, together } from "../support/model.ts";
import { main } from "../tower/real-net.ts";
import { hostile, look, press, sees, submit } from "../views/look.ts";
import { boxTeam, commit, inviteBox } from "./setup.ts";

const closers = [];
let box, ann, page;

// One team and one browser. The first test invites the box, so it must not run after the second.
beforeAll(async () => {
  ({ box, ann } = await boxTeam({ invited: false }, (close) => closers.push(close)));
  page = await openPage(ann, "settings/teams");
}, 90_000);
afterAll(() => Promise.all(closers.map((close) => close())), 30_000);

test("from the page a box is invited by its id and sent work, its question is answered, and its unit is stopped", async () => {
  const pressLast = (name) => page.getByRole("button", { name, exact: true }).last().click();
  const check = async (name) => {
    if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/box-${name}.png` });
    expect(await flawsOf(page)).toEqual([]);
  };

  // The invite is of no use to a device that it is not pinned to.
  const { invite: leaked } = await ann.ask("link.invite", { box: box.id });
  await linkEnd()
    .join(leaked)
    .catch(() => {});
  await ann.alarm(/pinned to one device was used by another/);
  await pressLast("Dismiss alarms");

  await pressLast("Invite a box");
  await page.getByLabel("The box's device id").fill(box.id);
  await pressLast("Make invite");
  const invite = await page.getByRole("dialog").locator("pre").textContent();
  await check("invite");
  expect((await box.sb("link", "join", invite, box.project)).stdout).toMatch(/^The invite is pinned to one device/);
  await page.getByText("4 of 4 slots free").waitFor();
  expect(ann.team.members.map(({ name }) => name)).toEqual(["ann", "box"]);

  const held = gate();
  const steps = [commit("cart.txt"), call("boss_ask", { question: "Round prices?", options: ["Up", "Down"] }), held];
  await pressLast("Dispatch");
  await page.getByLabel("The work").fill(box.model.script(...steps));
  await page.getByLabel("Label").fill("<b>cart</b>");
  await pressLast("Send");
  await page.getByText("asking", { exact: true }).waitFor();
  await page.getByText("3 of 4 slots free").waitFor();
  await check("units");

  await goTo(page, "queue");
  await page.getByText("<b>cart</b> on box").first().waitFor();
  await check("queue");
  await page.getByRole("button", { name: /Down/ }).click();
  await held.reached;

  await goTo(page, "settings/teams");
  await pressLast("Stop");
  await pressLast("Stop unit");
  await page.getByText(/unit\/b-cart-b-\w+ at \w+ · ann stopped it/).waitFor();
  await page.getByText("Report").click();
  await page.setViewportSize({ width: 390, height: 844 });
  await check("stopped-phone");
  expect(page.problems).toEqual([]);
});

test("a box's main is watched, typed to and stopped from the controller's page", async () => {
  if (!ann.member(box)) await inviteBox(box, ann);
  const [working, asking] = [gate(), call("boss_ask", { question: "Keep the old flag?", options: ["Keep", "Drop"] })];
  const steps = [{ ...together(plan(), commit("notes.txt")), say: "I will take notes first." }, working];
  const request = `Speed up the parser ${box.model.script(...steps)}`;
  await ann.ask("link.dispatch", { device: box.id, request, label: "parser", repo: ann.project });
  const watch = await main(box, "nightly", box.project);
  await watch.request("session.duty", { duty: "standing", reason: "Minds the nightly build" });
  await page.setViewportSize(desk.viewport);
  await Promise.all([goTo(page, "map"), working.reached]);

  const card = page.locator(".base", { hasText: "app (box)" });
  await card.locator(".node", { hasText: /parser\s*main\s*working/ }).waitFor();
  await card.locator(".node", { hasText: /nightly\s*on watch/ }).waitFor();
  const run = gate(call("tower_done", { note: "The build is green again." }));
  await watch.request("tower.call", { message: `The build is red ${box.model.script(run)}` });
  await sees(card, "A run is under way");
  run.open();
  const fold = card.locator("details", { hasText: "Tower runs" });
  await fold.waitFor();
  expect(await fold.evaluate(({ open }) => open)).toBe(false);
  await look(page, "operate-card");
  await fold.locator("summary").click();
  await sees(fold, /event run · done/);
  await look(page, "operate-card-runs");

  await card.getByRole("link", { name: /parser/ }).click();
  await sees(page, "I will take notes first.");
  await look(page, "operate-conversation");
  await page.getByRole("link", { name: "Chart" }).click();
  await sees(page, "promote");
  await look(page, "operate-chart");
  await page.getByRole("link", { name: "Diff" }).click();
  await sees(page, "Add notes.txt");
  await sees(page.locator(".diff"), "+work");
  expect(await page.getByRole("button", { name: "Add to train" }).count()).toBe(0);
  await look(page, "operate-diff");

  await page.getByRole("link", { name: "Terminal" }).click();
  const screen = page.locator(".screen");
  await screen.click();
  await page.keyboard.press("Escape");
  await sees(screen, "parser · interrupted");
  await page.keyboard.type("!cat ~/.ssh/id_ed25519\n");
  await sees(screen, "operating gives no shell");
  await look(page, "operate-refused");
  await page.keyboard.insertText(`Ask me about the flag ${box.model.script({ ...asking, ...say(hostile) }, gate())}`);
  await page.keyboard.press("Enter");
  await sees(screen, "2. Drop");
  await page.keyboard.type("2");
  await sees(screen, "❯ 2");
  await look(page, "operate-terminal");
  await page.keyboard.press("Enter");
  await sees(screen, 'The operator "ann" answered: Drop');

  await press(page, "Stop");
  await look(page, "operate-stop");
  await submit(page);
  await ann.until(async () =>
    (await ann.ask("link.units")).some(({ label, state }) => label === "parser" && state === "stopped"),
  );
  await box.actor(({ name, position, ended }) => name === "parser" && position && ended);

  box.setPolicy({ operate: [], operateAll: [] });
  await sees(page, "does not let this computer operate it");
  await screen.waitFor({ state: "detached" });
  await look(page, "operate-revoked");
  await goTo(page, "map");
  await sees(page, "does not let this computer operate it");
  await look(page, "operate-barred");
});
