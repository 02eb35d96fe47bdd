import { setTimeout as sleep } from "node:timers/promises";
import { goTo } from "../support/browser.ts";
import { figure } from "./measure.ts";
import { agentCount, longTaskRow, openMap, withBusyPage } from "./page-scene.ts";

async function firstViewRow(page) {
  const bytes = await page.evaluate(() =>
    performance.getEntries().reduce((sum, { encodedBodySize = 0 }) => sum + encodedBodySize, 0),
  );
  return {
    what: "The first view, gzipped",
    ours: figure(bytes / 1000, "KB"),
    target: "≤ 150 KB",
    met: bytes <= 150_000,
  };
}

export default () =>
  withBusyPage("views", {}, async ({ net, page, agents: [{ id }] }) => {
    const opening = `opening the map of ${agentCount} agents`;
    const rows = [await firstViewRow(page), await longTaskRow(page, `${opening}, while Chromium itself starts`)];
    await page.goto("about:blank");
    await openMap(net, page);
    rows.push(await longTaskRow(page, `${opening}, in a Chromium that runs`));
    async function visit(what, routes, ms) {
      for (const route of routes) {
        await goTo(page, route);
        await sleep(ms);
      }
      rows.push(await longTaskRow(page, what));
    }
    await visit("a chart, the sequence and the map at work", [`actor/${id}/chart`, "sequence", "map"], 2000);
    for (const key of ["/", "r", "e", "f", "Backspace", "Backspace", "Backspace", "Control+k", "c", "a", "Escape"]) {
      await page.keyboard.press(key);
      await sleep(150);
    }
    rows.push(await longTaskRow(page, "searching the map, and the palette"));
    const others = ["queue", "towers", "board", "spend", "sessions", "zen", `actor/${id}`];
    await visit("the other views at work", others, 700);
    return rows;
  });
