import { longSession } from "../page/crowd.ts";
import { goTo } from "../support/browser.ts";
import { longTaskRow, takeLongTasks, withBusyPage } from "./page-scene.ts";

/** Resolves with whether it came to the first entry within half a minute. */
async function readWholeTranscript(page, who) {
  await goTo(page, `actor/${who}/transcript`);
  // In the page, since Playwright's own search of so large a document would be the longest task.
  return page.evaluate(async () => {
    while (!document.querySelector(".chunk")) await new Promise(requestAnimationFrame);
    const transcript = document.querySelector(".transcript");
    const deadline = performance.now() + 30_000;
    while (!transcript.querySelector(".chunk").textContent.includes("Do step 0.")) {
      if (performance.now() > deadline) return false;
      transcript.querySelector(".transcript-sheet > button")?.click();
      for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame);
      transcript.scrollTop = -transcript.scrollHeight;
    }
    return true;
  });
}

export default () =>
  withBusyPage("transcript", {}, async ({ net, page }) => {
    await takeLongTasks(page);
    const talker = await net.agent("talker", { transcript: longSession(net, 10_000) });
    const isRead = await readWholeTranscript(page, talker.id);
    const paging = await longTaskRow(page, "paging through all of a transcript of 10,000 entries");
    return [isRead ? paging : { ...paging, ours: `${paging.ours}; not all read in 30 s`, met: false }];
  });
