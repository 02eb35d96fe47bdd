import { once } from "node:events";
import { Client } from "../../src/protocol/client.ts";
import { dial } from "../../src/protocol/dial.ts";
import { openSocket } from "../page/http.ts";
import { call, say } from "../support/model.ts";
import { refusedByDisk, sleep, untilNothing } from "./tally.ts";

const orRefused = (tally, what) => (error) => {
  if (!refusedByDisk(error) && error.code !== "receiver-ended") throw error;
  tally.count(`${what} refused (full disk, or dead receiver)`);
};

/** What the model does, for hands, their subagents and towers. `other` is the teammate. */
export function script(site, other) {
  let children = 0;
  site.model.otherwise = ({ messages, tools }) => {
    const { role, text } = messages.at(-1);
    if (tools.includes("tower_done")) {
      return role === "tool"
        ? call("tower_done", { note: "Done" })
        : call("tower_reply", { to: other, message: "Read" });
    }
    if (role === "user" && text.includes("Look around")) return site.childMayAnswer.then(() => say("Nothing here"));
    const [, to] = text.match(/^n\d+ tell (\S+)$/m) ?? [];
    if (role === "user" && to) return call("boss_send", { to, message: "Passed on" });
    const [, agent] = text.match(/^\w+ start (\S+)$/m) ?? [];
    if (role !== "user" || !agent) return say("ok");
    return call("subagent", { name: `child-${children++}`, agent, task: "Look around", worktree: true });
  };
}

/** From the boss to the pis, which pass some on and start a subagent for a few. */
export function messages(site, tally, random) {
  const pick = () => {
    const hands = site.hands.filter(({ isRetiring }) => !isRetiring);
    return hands[Math.floor(random() * hands.length)];
  };
  void site.follow("messages.watch", {}, (envelopes) => {
    for (const { id, to, kind, from, state } of envelopes) {
      const shown = `${kind} from ${from.name}, shown as ${state} among ${envelopes.length}`;
      if (kind === "message" || kind === "result") site.hands.find((hand) => hand.id === to)?.owe(id, shown);
    }
  });
  let count = 0;
  tally.every(700, async () => {
    const [hand, roll] = [pick(), random()];
    const order = roll < 0.05 ? " start scout" : roll < 0.25 ? ` tell ${pick().name}` : "";
    await site.ask("send", { to: hand.id, message: `n${count++}${order}` }).then(
      ({ id }) => {
        hand.owe(id, "acknowledged to the boss");
        tally.count("messages from the boss acknowledged");
      },
      orRefused(tally, "messages"),
    );
  });
}

/** Sessions without a pi that join, read, and quit with one message unread: many records for little CPU. */
export function visitors(site, tally) {
  let count = 0;
  tally.every(1000, async () => {
    const agent = { sessionId: crypto.randomUUID(), name: `visitor-${count++}`, sharesProcess: true };
    const client = new Client();
    let [line, to] = [];
    try {
      line = await dial(site.paths.socket, client, () => ({ pid: process.pid, cwd: site.home, env: site.env, agent }));
      to = (await line.welcome).agent.id;
      for (let n = 0; n < 30; n++) {
        const { id } = await site.ask("send", { to, message: "Hello" });
        await client.request("agent.delivered", { ids: [id] });
      }
      await site.ask("broadcast", { message: "Unread", scope: "workspace" });
      tally.count("visitors");
    } catch (error) {
      if (!refusedByDisk(error) && error.code !== "no-server") throw error;
    }
    if (to) await untilNothing(() => client.request("session.quit", {}).then(() => null));
    line?.close();
  });
}

/** Returns a function that names the acknowledged letters that have not arrived yet. */
export function letters(from, to, tally) {
  const [sent, arrived] = [new Set(), new Map()];
  void to.follow("link.follow", { limit: 200 }, ({ id, direction, text }) => {
    if (direction !== "in" || !text.startsWith("letter") || arrived.get(text) === id) return;
    if (arrived.has(text)) tally.fail(`${to.name} got ${text} twice`);
    tally.count("letters arrived over the link");
    arrived.set(text, id);
  });
  let count = 0;
  tally.every(20_000, async () => {
    for (let n = 0; n < 5; n++) {
      const text = `letter ${count++}`;
      await from.send(to, text).then(
        () => {
          sent.add(text);
          tally.count("letters acknowledged");
        },
        orRefused(tally, "letters"),
      );
    }
  });
  return () => [...sent].filter((text) => !arrived.has(text)).map((text) => `${text} from ${from.name}`)[0];
}

/** A page that watches everything, keeps asking, and reads nothing. It comes back whenever it is cut off. */
export async function deafPage(site, tally) {
  const url = new URL(site.status.url);
  while (!tally.isOver) {
    const { client, socket } = await openSocket(site, `${url.href}ws`, { origin: url.origin });
    socket.pause();
    for (const stream of ["net.watch", "actor.watch", "messages.watch", "queue.watch"]) void client.call(stream, {});
    const asking = setInterval(() => void client.call("messages", { limit: 1000 }), 400);
    await once(socket, "close").catch(() => {});
    clearInterval(asking);
    tally.count("pages that never read, cut off");
    await sleep(1000);
  }
}
