import { expect, test } from "vitest";
import { boxTeam, commit } from "../box/setup.ts";
import { goTo, openPage } from "../support/browser.ts";
import { call, gate, plan, say, together } from "../support/model.ts";
import { main } from "../tower/real-net.ts";
import { hostile, look, press, sees, submit } from "../views/look.ts";

test("a box's main is watched, typed to and stopped from the controller's page", async () => {
  const { box, ann } = await boxTeam();
  const [working, asking] = [gate(), call("boss_ask", { question: "Keep the old flag?", options: ["Keep", "Drop"] })];
  const steps = [{ ...together(plan(), commit("notes.txt")), say: "I will take notes first." }, working];
  const request = `Speed up the parser ${box.model.script(...steps)}`;
  await ann.ask("link.dispatch", { device: box.id, request, label: "parser", repo: ann.project });
  const watch = await main(box, "nightly", box.project);
  await watch.request("session.duty", { duty: "standing", reason: "Minds the nightly build" });
  const [page] = await Promise.all([openPage(ann), working.reached]);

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
  await ann.until(async () => (await ann.ask("link.units")).some(({ state }) => state === "stopped"));
  await box.actor(({ name, position, ended }) => name === "parser" && position && ended);

  box.setPolicy({ operate: [], operateAll: [] });
  await sees(page, "does not let this computer operate it");
  await screen.waitFor({ state: "detached" });
  await look(page, "operate-revoked");
  await goTo(page, "map");
  await sees(page, "does not let this computer operate it");
  await look(page, "operate-barred");
});
