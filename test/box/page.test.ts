import { expect, test } from "vitest";
import { startComputer } from "../link/setup.ts";
import { flawsOf, goTo, openPage } from "../support/browser.ts";
import { call, gate } from "../support/model.ts";
import { boxTeam, commit } from "./setup.ts";

test("from the page a box is invited by its id and sent work, its question is answered, and its unit is stopped", async () => {
  const [{ box, ann }, other] = await Promise.all([boxTeam({ invited: false }), startComputer("other")]);
  const page = await openPage(ann, "settings/teams");
  const press = (name) => page.getByRole("button", { name, exact: true }).last().click();
  const look = async (name) => {
    if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/box-${name}.png` });
    expect(await flawsOf(page)).toEqual([]);
  };

  // The invite is of no use to a device that it is not pinned to.
  const { invite: leaked } = await ann.ask("link.invite", { box: box.id });
  await other.ask("link.join", { invite: leaked, dir: other.project }).catch(() => {});
  await ann.alarm(/pinned to one device was used by another/);
  await press("Dismiss alarms");

  await press("Invite a box");
  await page.getByLabel("The box's device id").fill(box.id);
  await press("Make invite");
  const invite = await page.getByRole("dialog").locator("pre").textContent();
  await look("invite");
  expect((await box.sb("link", "join", invite, box.project)).stdout).toMatch(/^The invite is pinned to one device/);
  await page.getByText("4 of 4 slots free").waitFor();
  expect(ann.team.members.map(({ name }) => name)).toEqual(["ann", "box"]);

  const held = gate();
  const steps = [commit("cart.txt"), call("boss_ask", { question: "Round prices?", options: ["Up", "Down"] }), held];
  await press("Dispatch");
  await page.getByLabel("The work").fill(box.model.script(...steps));
  await page.getByLabel("Label").fill("<b>cart</b>");
  await press("Send");
  await page.getByText("asking", { exact: true }).waitFor();
  await page.getByText("3 of 4 slots free").waitFor();
  await look("units");

  await goTo(page, "queue");
  await page.getByText("<b>cart</b> on box").first().waitFor();
  await look("queue");
  await page.getByRole("button", { name: /Down/ }).click();
  await held.reached;

  await goTo(page, "settings/teams");
  await press("Stop");
  await press("Stop unit");
  await page.getByText(/unit\/b-cart-b-\w+ at \w+ · ann stopped it/).waitFor();
  await page.getByText("Report").click();
  await page.setViewportSize({ width: 390, height: 844 });
  await look("stopped-phone");
  expect(page.problems).toEqual([]);
});
