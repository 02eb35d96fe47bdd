import { fork } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { join } from "node:path";
import { WebSocket, WebSocketServer } from "ws";
import { Computer } from "../link/computer.ts";
import { RelayProcess } from "../relay/relay-process.ts";
import { figure, interleaved, ratioRow, timed } from "./measure.ts";

/** Three bare processes in a row. Returns a function that sends a text through them. */
async function bareHop(net) {
  const end = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(end, "listening");
  const arriving = once(end, "connection");
  let { port } = end.address();
  for (const role of ["receiver", "relay", "sender"]) {
    const child = fork(join(import.meta.dirname, "bare-hop.ts"), [role, join(net.home, `${role}.db`), String(port)]);
    net.onClose(() => child.kill());
    [port] = await once(child, "message");
  }
  const start = new WebSocket(`ws://127.0.0.1:${port}`);
  const [[arrivals]] = await Promise.all([arriving, once(start, "open")]);
  net.onClose(() => end.close());
  return (text) => {
    start.send(text);
    return once(arrivals, "message");
  };
}

/** Emits each committed change of a computer's messages, by direction and state. */
function changesOf(computer) {
  const changes = new EventEmitter();
  const onItem = ({ direction, state }) => changes.emit(`${direction} ${state}`);
  computer.boss.request("link.follow", { limit: 0 }, { onItem }).catch(() => {});
  return changes;
}

/** Each time runs from the request to the sender until the receiver reports its commit, so it holds all three. */
export default async function bench() {
  const options = { config: { limits: { inbox: 5000 } } };
  const parts = [new RelayProcess(), new Computer("ann", options), new Computer("bob", options)];
  const [relay, ann, bob] = await Promise.all(parts.map((part) => part.start()));
  try {
    await ann.create(relay);
    await ann.admit(bob);
    // Bob's run for the first message never ends, so no pi starts while the rest are timed.
    bob.model.otherwise = () => new Promise(() => {});
    await ann.send(bob, "first");
    await bob.model.request("first");
    const [bare, sent, received] = [await bareHop(ann), changesOf(ann), changesOf(bob)];

    async function ours(text) {
      const receipt = once(sent, "out received");
      const ms = await timed(() => Promise.all([once(received, "in received"), ann.send(bob, text)]));
      await receipt;
      return ms;
    }
    const compare = (pairs, text) =>
      interleaved(
        pairs,
        () => timed(() => bare(text)),
        () => ours(text),
      );
    await compare(300, "warming up");
    const small = await compare(500, "x".repeat(500));
    const large = await compare(40, "x".repeat(256 * 1024));

    let missing = 1000;
    const all = new Promise((resolve) => received.on("in received", () => --missing === 0 && resolve()));
    const burst = await timed(() =>
      Promise.all([all, ...Array.from({ length: missing }, () => ann.send(bob, "x".repeat(500)))]),
    );
    return [
      ratioRow({ what: "Link message of 500 bytes, sender's commit to receiver's", ...small, unit: "ms", atMost: 2 }),
      ratioRow({ what: "Link message of 256 KB", ...large, unit: "ms", atMost: 2 }),
      { what: "1,000 link messages sent at once, until the last is committed", ours: figure(burst, "ms") },
    ];
  } finally {
    await Promise.all(parts.map((part) => part.close()));
  }
}
