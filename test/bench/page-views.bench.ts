import { setTimeout as sleep } from "node:timers/promises";
import { goTo } from "../support/browser.ts";
import { figure } from "./measure.ts";
import { agentCount, longTaskRow, withBusyPage } from "./page-scene.ts";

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
  withBusyPage("views", {}, async ({ page, agents: [{ id }] }) => {
    const rows = [await firstViewRow(page), await longTaskRow(page, `opening the map of ${agentCount} agents`)];
    async function visit(what, routes, ms) {
      for (const route of routes) {
        await goTo(page, route);
        await sleep(ms);
      }
      rows.push(await longTaskRow(page, what));
    }
    await visit("a chart, the sequence and the map at work", [`actor/${id}/chart`, "sequence", "map"], 2000);
    const others = ["queue", "towers", "board", "spend", "sessions", "zen", `actor/${id}`];
    await visit("the other views at work", others, 700);
    return rows;
  });
