import { expect, test } from "vitest";
import { startHost } from "../hosts/scratch-hosts.ts";
import { desk, goTo, openPage, phone } from "../support/browser.ts";
import { say } from "../support/model.ts";
import { towerNet } from "../tower/real-net.ts";
import { look, node, press, sees, sharedPage } from "../views/look.ts";
import { longSession } from "./crowd.ts";
import { startTunnel } from "./http.ts";

// The tests run in order: a phone follows the agents of the tests before, and the last test signs everyone out.
const shared = sharedPage(towerNet());

/** Runs in the page. */
function likePhone() {
  window.Notification = new Proxy(Notification, {
    construct() {
      throw new TypeError("Illegal constructor");
    },
  });
  // Chromium loses a notification that is listed while it is being shown, but only now and then.
  const worker = ServiceWorkerRegistration.prototype;
  let busy = false;
  for (const name of ["showNotification", "getNotifications"])
    worker[name] = new Proxy(worker[name], {
      apply(...call) {
        if (busy) console.error(`${name} overlaps another call`);
        busy = true;
        return Reflect.apply(...call).finally(() => {
          busy = false;
        });
      },
    });
}

const notificationsOf = (page) =>
  page.evaluate(async () => {
    const worker = await navigator.serviceWorker.ready;
    const shown = await navigator.locks.request("sb.notifications", () => worker.getNotifications());
    return shown.map(({ title, body, tag }) => ({ title, body, tag }));
  });

test("a transcript comes page by page, each entry once, even where a page ends between a call and its result", async () => {
  const { net, page } = shared;
  // So tall that no part of it is far from sight.
  await page.setViewportSize({ width: 500, height: 6000 });
  const talker = await net.agent("talker", { transcript: longSession(net, 98) });
  shared.talker = talker;
  await goTo(page, `actor/${talker.id}`);
  await sees(page, "Do step 96.");
  expect(await page.getByText("Do step 0.").count()).toBe(0);
  await press(page, "Show older");
  await page.getByRole("button", { name: "Show older" }).waitFor({ state: "detached" });
  await page.waitForFunction(() => document.querySelectorAll(".said").length === 25);
  expect(await page.locator(".fold strong").allTextContents()).toEqual(Array(25).fill("bash"));
  await talker.request("transcript.stream", { text: "word ".repeat(3000), restart: true });
  await talker.request("transcript.stream", { text: "and its newest piece", restart: false });
  await sees(page.locator(".streaming"), "and its newest piece");

  await page.setViewportSize(desk.viewport);
  await page.getByText("Do step 0.").waitFor({ state: "detached" });
  await page.locator(".transcript").evaluate((region) => region.scrollTo({ top: -region.scrollHeight }));
  await sees(page, "Do step 0.");
});

test("keys typed in the page reach a pi in a tmux pane, and its screen comes back", async () => {
  const { net, page } = shared;
  const { id } = await (await startHost(net, "tmux")).pi("paned", { cwd: net.repo("shop") });
  await goTo(page, `actor/${id}`);
  await page.getByRole("link", { name: "Terminal" }).click();
  await page.locator(".terminal").click();
  await page.keyboard.type(`${net.model.script(say("From the pane"))} hellp`);
  await page.keyboard.press("Backspace");
  await page.keyboard.type("o\n");
  await net.model.request("> hello");
  await sees(page.locator(".screen"), "From the pane");
  await look(page, "terminal");
});

test("a phone is paired by its code over HTTPS, works, and is signed out when it is revoked", async () => {
  const { net, page } = shared;
  const tunnel = await startTunnel(net);
  await goTo(page, "phones");
  await page.getByLabel("The tunnel's address").fill(tunnel.origin);
  await press(page, "Make a code");
  const code = await page.locator(".pairing-code").textContent();
  await look(page, "phones");
  tunnel.target = (await net.boss.request("gui.devices", {})).tunnel.target;

  const mobile = await openPage(net, "", { ...phone, url: `${tunnel.origin}/#/pair/${code}`, ignoreHTTPSErrors: true });
  await mobile.getByLabel("Name of this device").fill("Pixel");
  await press(mobile, "Pair");
  await node(mobile, shared.talker).tap();
  await sees(mobile, "Do step 96.");
  await goTo(mobile, "actor/paned/terminal");
  await mobile.locator(".terminal").click();
  await mobile.keyboard.insertText(`/boss gui pair ${tunnel.origin}`);
  await mobile.keyboard.press("Enter");
  await sees(mobile.locator(".screen"), "a paired phone can type in this pane");
  expect(mobile.problems).toEqual([]);

  await sees(page, "Pixel");
  expect(await page.locator(".pairing-code").count()).toBe(0);
  await press(page, "Revoke");
  await sees(mobile, "Signed out");
  await mobile.reload();
  await sees(mobile, "Pair this device");
  await mobile.close();
});

test("where only a service worker may notify, as on a phone, it does, without the item's words, and takes it back, also at a sign-out", async () => {
  const { net, talker } = shared;
  const mobile = await openPage(net, "map", { ...phone, permissions: ["notifications"], before: likePhone });
  await node(mobile, talker).waitFor();
  const shown = () => notificationsOf(mobile);
  const started = mobile.context().waitForEvent("serviceworker");
  const asked = talker.request("ask", { question: "Ship **now**?", options: ["Yes"] });
  await expect.poll(shown, { timeout: 30_000 }).toMatchObject([{ title: "talker needs you", body: "" }]);

  const [{ tag }] = await shown();
  // No script can tap a system notification, so the worker gets the event that a tap brings.
  await (await started).evaluate((id) => {
    const tap = { notification: { tag: id, close() {} }, waitUntil: (work) => work.catch(() => {}) };
    dispatchEvent(Object.assign(new Event("notificationclick"), tap));
  }, tag);
  await mobile.getByRole("article").getByRole("button", { name: "Yes" }).tap();
  await asked;
  await expect.poll(shown, { timeout: 30_000 }).toEqual([]);

  talker.request("ask", { question: "Anyone there?" }).catch(() => {});
  await expect.poll(shown, { timeout: 30_000 }).toHaveLength(1);
  expect(mobile.problems).toEqual([]);
  await net.boss.request("gui.rotate", {});
  await sees(mobile, "Signed out");
  await expect.poll(shown, { timeout: 30_000 }).toEqual([]);
  expect(await mobile.title()).toBe("Straw Boss");
  await mobile.context().close();
});
