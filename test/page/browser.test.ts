import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { charts } from "../../machines/charts.ts";
import { goTo } from "../support/browser.ts";
import { bash, call, gate, plan, say } from "../support/model.ts";
import { towerNet } from "../tower/real-net.ts";
import { hostile, look, node, press, sees, sharedPage } from "../views/look.ts";

const shared = sharedPage(towerNet());

const active = (page, state) => page.locator(`[data-state="${state}"][data-active=true]`).waitFor();
const lit = (page, edge, light = "") =>
  page
    .locator(`[data-edge^="${edge}"][data-light${light && `=${light}`}]`)
    .first()
    .waitFor();

test("an empty net says how to add an agent, and one that joins moves nobody", async () => {
  const { net, page } = shared;
  await sees(page, "No agents yet");
  shared.repo = net.repo("shop", {
    ".straw-boss.json": JSON.stringify({ check: "true", base: "main", departAfterSeconds: 3600 }),
  });
  shared.lead = await net.pi({ cwd: shared.repo, name: "lead" });
  const before = await node(page, shared.lead).boundingBox();
  shared.ann = await net.agent("<img src=x onerror=window.ran=1>", { cwd: shared.repo });
  await node(page, await net.agent("bob", { cwd: net.repo("api") })).waitFor();
  expect(await node(page, shared.lead).boundingBox()).toEqual(before);

  // A flight is over in a moment, so the page itself keeps watch.
  await page.evaluate(() => {
    const note = () => Object.assign(window, document.querySelector(".flight") && { flew: true });
    new MutationObserver(note).observe(document.querySelector(".flights"), { childList: true });
  });
  await net.boss.request("send", { to: "bob", message: "Hello" });
  await page.waitForFunction(() => window.flew);
  await look(page, "map");
  await page.keyboard.press("/");
  await page.keyboard.type("api");
  await node(page, shared.lead).waitFor({ state: "detached" });
  expect(await page.locator(".node strong").allTextContents()).toEqual(["bob"]);
});

test("promotion, the refusal and train formation light up, and the journal scrubs back", async () => {
  const { net, page, lead, repo } = shared;
  await goTo(page, "actor/lead/chart");
  await active(page, "role.member");
  const task = net.model.script(bash("echo hi > a.txt && git add a.txt && git commit -qm A"), say("Added"));
  const worker = call("subagent", { name: "alpha", agent: "worker", task });
  const [afterPromotion, afterRefusal] = [gate(worker), gate(plan())];
  const run = lead.run(net.model.script(call("boss_promote"), afterPromotion, afterRefusal, worker));

  await active(page, "role.main.coordinator");
  await lit(page, "role.member/promote/0", "taken");
  afterPromotion.open();
  await lit(page, "plan/dispatch", "refused");
  expect(await page.locator(".caption").textContent()).toMatch(/dispatch alpha refused.*not carriesPlan.*plan first/);
  await look(page, "chart");
  expect(await page.locator(".caption p").evaluate((it) => it.scrollHeight - it.clientHeight)).toBe(0);
  const camera = () =>
    page.locator(".canvas-content").evaluate(({ style }) => [parseFloat(style.translate), Number(style.scale)]);
  await page.locator(".canvas-frame").press("ArrowLeft");
  const [x, scale] = await camera();
  await page.locator(".canvas-frame").hover();
  await page.mouse.down();
  const frame = await page.locator(".canvas-frame").boundingBox();
  await page.mouse.move(frame.x + frame.width / 2 + 100, frame.y + frame.height / 2);
  await page.mouse.up();
  expect(Math.round(((await camera())[0] - x) / 10)).toBe(10);
  await page.keyboard.press("+");
  expect((await camera())[1]).toBeCloseTo(scale * 1.25);
  afterRefusal.open();
  await active(page, "plan.planned");
  await run;
  await lead.received("alpha finished");

  await page.getByRole("slider").fill("0");
  await active(page, "role.member");
  await page.locator(".step", { hasText: "promote" }).click();
  await page.reload();
  await lit(page, "role.member/promote/0", "taken");
  await active(page, "plan.unplanned");
  await press(page, "Context");
  const context = page.getByRole("region", { name: "Context", exact: true });
  await sees(context, "todos []");
  await press(page, "Live");
  await active(page, "plan.planned");
  await sees(context, "todos [1]");
  const { seq } = (await net.boss.request("actor.log", { who: "lead" })).find(({ event }) => event === "todo");
  await goTo(page, `actor/${lead.id}/chart/${seq}`);
  await sees(context.locator("ins"), '"Plan"');
  expect(await context.locator("del").allTextContents()).toContain("[]");
  await look(page, "context");
  expect(await page.getByRole("alert").count()).toBe(0);
  await goTo(page, `actor/${lead.id}/chart/0`);
  await sees(page, "The journal no longer holds step 0.");
  await look(page, "step-gone");

  await net.json("train", "add", "sb/alpha", { cwd: repo });
  await goTo(page, `actor/${(await net.actor(({ position }) => position === "train")).id}/chart`);
  await active(page, "boarding.gathering");
  await press(page, "depart");
  await active(page, "ended.arrived");
  await page.locator(".step", { hasText: "gathering →" }).click();
  await lit(page, "boarding/depart", "taken");
  await active(page, "departed");
  expect(net.git(repo, "show", "main:a.txt")).toBe("hi");

  await goTo(page, "actor/lead/messages");
  await page.locator(".message[data-kind=result][data-state=delivered]").first().waitFor();
  await goTo(page, "sequence");
  await page.getByLabel("Take out of the diagram").first().waitFor();
  await look(page, "sequence");
});

test("no chart has labels that overlap or leave their boxes, in the font that the browser really uses", async () => {
  const { page } = shared;
  // Most charts have no actor in this net, so the page's component is given each drawing directly.
  const entry = join(import.meta.dirname, "label-faults.tsx");
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    write: false,
    jsx: "automatic",
    jsxImportSource: "preact",
    globalName: "probe",
  });
  await page.evaluate(`${outputFiles[0].text}; window.labelFaults = probe.labelFaults; null`);
  for (const { name } of charts) expect.soft(await page.evaluate(`labelFaults("${name}")`), name).toEqual([]);
});

test("a working agent is steered, followed up, sent a file and interrupted, and what it says stays text", async () => {
  const { net, page, lead } = shared;
  await goTo(page, "actor/lead");
  const working = gate({ say: `**Bold** ${hostile}`, ...bash(`echo '<script>window.ran=1</script>'`) });
  const answering = gate(say("Steered."));
  const run = lead.run(net.model.script(working, answering));
  await working.reached;
  const field = page.getByLabel("Steer lead");
  await field.fill("Then tidy up");
  await page.keyboard.press("Alt+Enter");
  await sees(page.getByLabel("Queued messages"), "after its answer");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByLabel("Attach files").click()]);
  const buffer = Buffer.alloc(600_000, "the spec");
  await chooser.setFiles({ name: "spec.txt", mimeType: "text/plain", buffer });
  await page.waitForFunction(() => document.querySelector("textarea").value.includes("spec.txt"));
  expect(readFileSync((await field.inputValue()).trim()).equals(buffer)).toBe(true);
  await field.evaluate(async (textarea) => {
    for (const name of ["a.png", "b.png"]) {
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File(["shot"], name));
      // The second comes once the page shows that the first is under way.
      await textarea.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }
  });
  await page.waitForFunction(() => document.querySelector("textarea").value.match(/-[ab]\.png\n/g)?.length === 2);
  await field.clear();
  await field.pressSequentially("Use this\n");
  await sees(page.getByLabel("Queued messages"), "Use this");
  working.open();

  const steered = JSON.stringify((await answering.reached).messages);
  expect([steered.includes("Use this"), steered.includes("Then tidy up")]).toEqual([true, false]);
  answering.open();
  await run;
  await page.locator(".said[data-boss=true]", { hasText: "Then tidy up" }).waitFor();
  await page.locator(".answer strong", { hasText: "Bold" }).waitFor();
  await page.locator("summary", { hasText: "echo" }).click();
  await sees(page.locator(".fold-body"), "<script>window.ran=1</script>");
  await sees(page.locator(".todos"), "single-loop");
  await sees(page.locator(".facts"), /\$0\.\d\d · .* tokens/);
  await look(page, "conversation");

  const endless = gate();
  await page.getByLabel("Message lead").fill(net.model.script(endless));
  await page.keyboard.press("Enter");
  await endless.reached;
  await press(page, "Interrupt lead");
  await net.actor("lead", "interrupted");
});

test("a question alerts once, takes no focus, is a key away, and its answer reaches pi", async () => {
  const { net, page, lead } = shared;
  await goTo(page, "actor/lead");
  await page.evaluate(() => {
    window.notified = [];
    window.Notification = class {
      static permission = "granted";
      constructor(title, { body, tag }) {
        this.tag = tag;
        notified.push(`${title}: ${body}`);
      }
      close() {
        notified.push("closed");
      }
    };
  });
  await page.getByLabel(/(Message|Steer) lead/).focus();
  const run = lead.run(net.model.script(call("boss_ask", { question: "Which port?", options: ["8080", "9090"] })));
  await page.waitForFunction(() => document.title === "(1) Straw Boss");
  await sees(page.locator(".actor-head"), "needs you");
  expect(await page.evaluate("document.activeElement.tagName")).toBe("TEXTAREA");
  await page.keyboard.press("Escape");
  await page.keyboard.press("n");
  await page.getByRole("article").getByRole("button", { name: "9090" }).click();
  expect((await run)[0].text).toContain("9090");
  await page.waitForFunction(() => document.title === "Straw Boss");
  await page.waitForFunction(() => notified.length > 1);
  expect(await page.evaluate("notified")).toEqual(["lead needs you: Which port?", "closed"]);
});

test("the palette finds an agent, and runs any command of the table", async () => {
  const { net, page } = shared;
  await page.keyboard.press("Control+k");
  await page.keyboard.type("sb backup");
  await sees(page, "Nothing fits");
  await page.getByRole("combobox").fill("bob");
  await look(page, "palette");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "bob" }).waitFor();
  await page.keyboard.press("Control+k");
  await page.keyboard.type("rename\n");
  await page.getByRole("dialog").getByLabel("name").fill("robert");
  await page.keyboard.press("Enter");
  await net.actor("robert");
  await page.keyboard.press("Escape");
  await page.keyboard.type("gm");
  await page.getByRole("heading", { name: "Map" }).waitFor();
});

test("a hidden tab draws nothing, and catches up when it is shown", async () => {
  const { page, ann } = shared;
  const setHidden = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await goTo(page, "map");
  await node(page, ann).waitFor();
  await setHidden(true);
  ann.request("ask", { question: "Anyone there?" }).catch(() => {});
  await page.waitForFunction(() => document.title === "(1) Straw Boss");
  expect(await page.getByText("Anyone there?").count()).toBe(0);
  await setHidden(false);
  await sees(node(page, ann), "Anyone there?");
});

test("a lost connection locks the controls, comes back by itself, and keeps the draft", async () => {
  const { net, page, lead } = shared;
  await goTo(page, "actor/lead");
  const field = page.getByLabel("Message lead");
  await field.fill("Half a thought");
  expect(page.problems).toEqual([]);
  // Or the pi would start the next server before the page was looked at.
  net.write(net.paths.stopped, "");
  await net.killServer();
  await sees(page, "Connection lost");
  expect(await page.getByRole("button", { name: "Send", exact: true }).isDisabled()).toBe(true);
  await net.up();
  await page.getByText("Connection lost").waitFor({ state: "detached" });
  await page.reload();
  await field.press("Enter");
  await lead.received("Half a thought");
});

test("a pi that is killed shows as died", async () => {
  const { page, lead } = shared;
  await goTo(page, "map");
  await node(page, lead).waitFor();
  await lead.kill();
  await sees(node(page, lead), "died");
});

test("a crowded map shows names only, until a search leaves few", async () => {
  const { net, page } = shared;
  const other = await net.agent("other");
  const crowd = await Promise.all(Array.from({ length: 41 }, (_, index) => net.agent(`crowd-${index}`)));
  await page.waitForFunction(
    (ids) => ids.every((id) => document.querySelector(`.node[data-actor="${id}"]`)),
    crowd.map(({ id }) => id),
  );
  const isDense = () => page.locator(".map").getAttribute("data-dense");
  expect(await isDense()).toBe("false");
  await goTo(page, "zen");
  await node(page, other).waitFor({ state: "detached" });
  await goTo(page, "map");
  await node(page, other).waitFor();
  expect(await isDense()).toBe("true");

  await page.getByLabel("Find an agent").fill("crowd");
  await node(page, other).waitFor({ state: "detached" });
  expect(await isDense()).toBe("true");
  await page.getByLabel("Find an agent").fill("crowd-1");
  expect(await isDense()).toBe("false");
});
