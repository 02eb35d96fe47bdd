import { Box } from "../box/setup.ts";
import { Computer } from "../link/computer.ts";
import { openTerminal } from "../operate/terminal.ts";
import { NatsCluster, natsServer, withoutNats } from "../relay/nats-cluster.ts";
import { RelayProcess } from "../relay/relay-process.ts";
import { openPage } from "../support/browser.ts";
import { say } from "../support/model.ts";
import { figure, median, quantile, timed } from "./measure.ts";

const keyOf = (index) => "the quick brown fox".replaceAll(" ", "_")[index % 19];
const fullScreen = Array.from({ length: 300 }, (_, row) => `Row ${row} of a long answer. `.repeat(3)).join("\n");

const spread = (samples) => `median ${figure(median(samples), "ms")}, p95 ${figure(quantile(samples, 0.95), "ms")}`;
const row = (what, samples, baseline) => ({
  what: `${what} (${samples.length} keys)`,
  baseline,
  ours: spread(samples),
  target: "p95 ≤ 50 ms",
  met: quantile(samples, 0.95) <= 50,
});

/** From the key's event in the page until the frame with its echo is painted. */
function timeKeys() {
  const field = document.querySelector(".terminal textarea");
  field.addEventListener("keydown", ({ timeStamp }) => {
    window.echo = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      });
      observer.observe(document.querySelector(".screen"), { subtree: true, childList: true, characterData: true });
    });
  });
}

/** With two relays, the controller is at one and the box at the other. */
async function measure(store, relays) {
  const [ann, box] = [new Computer("ann"), new Box("box")];
  try {
    await Promise.all([ann, box, ...relays].map((part) => part.start()));
    box.setPolicy();
    await ann.create(relays[0]);
    await box.ask("link.join", { invite: (await ann.ask("link.invite", { box: box.id })).invite, dir: box.project });
    await ann.sees(() => ann.member(box)?.box);
    if (relays[1]) await box.ask("link.relays", { team: ann.team.id, relays: relays[1].origin, here: true });
    const request = box.model.script(say(fullScreen));
    await box.ask("open", { cwd: box.project, headless: true, label: "main", request });
    await ann.until(async () => (await ann.ask("operate"))[0]?.actors.some(({ name }) => name === "main"));

    const terminal = openTerminal(ann, "main@box");
    await terminal.shows(/Row 299[\s\S]*main · idle/);
    const [echoes, pings] = [[], []];
    for (let index = 0, line = ""; index < 400; index++) {
      line += keyOf(index);
      echoes.push(await timed(() => Promise.all([terminal.shows(`❯ ${line}`), terminal.keys(keyOf(index))])));
      pings.push(await timed(() => ann.ask("gui.ping")));
      // Under limits.requestsPerSecond, as anybody's typing is.
      await new Promise((resolve) => setTimeout(resolve, 6));
    }
    await terminal.keys("\x03");

    const page = await openPage(ann, "actor/main@box/terminal");
    await page.locator(".screen").click();
    await page.evaluate(timeKeys);
    const painted = [];
    for (let index = 0; index < 150; index++) {
      await page.keyboard.press(keyOf(index));
      painted.push(await page.evaluate("window.echo"));
    }
    const baseline = `a request to the controller's own server: ${spread(pings)}`;
    return [
      row(`Key typed on a box until its echo is back, ${store}`, echoes, baseline),
      row(`The same until it is painted in Chromium, ${store}`, painted),
    ];
  } finally {
    await Promise.all([ann, box, ...relays].map((part) => part.close()));
  }
}

export default async function bench() {
  const rows = await measure("one relay on SQLite", [new RelayProcess()]);
  if (!natsServer) return [...rows, { what: "Key echo with NATS", ours: `skipped: ${withoutNats}` }];
  const cluster = await new NatsCluster(3).start();
  const relays = [0, 1].map((node) => RelayProcess.onNats(cluster.urlFrom(node)));
  return [...rows, ...(await measure("two relays on three NATS nodes", relays).finally(() => cluster.close()))];
}
