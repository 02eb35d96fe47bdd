import { join } from "node:path";
import { afterAll, beforeAll, expect } from "vitest";
import { desk, flawsOf, openPage, phone } from "../support/browser.ts";
import { TestNet } from "../support/test-net.ts";

export const hostile = `<img src="http://127.0.0.1:9/x" onerror="window.ran=1"><script>window.ran=1</script> [x](javascript:window.ran=1) ![y](http://127.0.0.1:9/y) ${"w".repeat(90)}`;

/** One net and one page for all tests of a file, since a browser costs more than any of them. */
export function sharedPage(options) {
  const shared = { net: new TestNet(options), page: null };
  beforeAll(async () => {
    await shared.net.start();
    shared.page = await openPage(shared.net);
  }, 60_000);
  afterAll(() => shared.net.close(), 60_000);
  return shared;
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const node = (page, { id }) => page.locator(`.node[data-actor="${id}"]`);
export const section = (page, name) =>
  page.locator(".section", { has: page.getByRole("heading", { name, exact: true }) });

/** Fills in the open dialog's fields by their labels, and submits it. */
export async function submit(page, fields = {}) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).first().fill(value);
  await dialog.locator("[type=submit]").click();
  await dialog.waitFor({ state: "detached" });
}

/**
 * Checks the view as it stands, on a phone in the dark. With a folder in `SCREENSHOTS`, also on a desk in the light;
 * `SWAP_THEMES=1` checks both sizes, each in the other theme.
 */
export async function look(page, name) {
  const folder = process.env.SCREENSHOTS;
  const swapped = process.env.SWAP_THEMES;
  const [onPhone, onDesk] = swapped ? ["light", "dark"] : ["dark", "light"];
  for (const [size, { viewport }, colorScheme] of [
    ["phone", phone, onPhone],
    ["desk", desk, onDesk],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    if (folder) await page.screenshot({ path: join(folder, `${name}-${size}.png`) });
    if (folder || swapped || size === "phone") expect.soft(await flawsOf(page), `${name} on a ${size}`).toEqual([]);
  }
  expect(await page.locator("main img, main script, a[href^=javascript]").count()).toBe(0);
  expect([await page.evaluate("window.ran"), ...page.problems]).toEqual([undefined]);
}
