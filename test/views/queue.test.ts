import { expect, test } from "vitest";
import recording from "../claude/recorded.json" with { type: "json" };
import { confirm } from "../queue/watch-queue.ts";
import { goTo } from "../support/browser.ts";
import { towerNet } from "../tower/real-net.ts";
import { hostile, look, press, sees, sharedPage, submit } from "./look.ts";
import { mainsOfShop } from "./shop.ts";

const shared = sharedPage(towerNet());
const lead = mainsOfShop(shared);

/** A text asks for permission. Returns once the item is in the queue. */
async function ask(name, input) {
  const agent = await lead(name);
  const outcome = typeof input === "string" ? confirm(agent, input) : agent.request("ask", input);
  await agent.request("session.status", {});
  return { outcome };
}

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
  await page.getByLabel("What should it do instead?").fill("Tests first");
  // A click beside a form that was typed in loses nothing.
  await page.mouse.click(5, 5);
  await submit(page);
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
  const read = () =>
    page.evaluate(() => {
      const later = Date.now() + 5000;
      Date.now = () => later;
    });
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
  const first = await ask("deploy", `git push${"\n".repeat(80)}--force`);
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
  await page.waitForFunction(() => document.querySelector("main .scroll").scrollTop > 0);
  expect(await open()).toHaveLength(2);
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
  await page.evaluate("Date.now = () => new Date().getTime(); null");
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
