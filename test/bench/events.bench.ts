import { fork } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { drive, populate, toggle, unlimited, withNet } from "./load.ts";
import { interleaved, ratioRow } from "./measure.ts";

const clients = 32;
const eventsPerRound = 20_000;

/** Raw sockets, since Node's HTTP client would be slower than the loop that it measures. */
function httpSender(net, port, actor) {
  const socket = connect(port, "127.0.0.1").setNoDelay();
  let answered;
  socket.on("data", () => answered()).on("error", () => {});
  net.onClose(() => socket.destroy());
  return () =>
    new Promise((resolve) => {
      answered = resolve;
      socket.write(`POST /${actor} HTTP/1.1\r\nHost: loop\r\nContent-Length: 0\r\n\r\n`);
    });
}

export default () =>
  withNet(unlimited, async (net) => {
    const loop = fork(join(import.meta.dirname, "bare-loop.ts"), [join(net.home, "loop.db")]);
    net.onClose(() => loop.kill());
    const [port] = await once(loop, "message");
    const agents = (await populate(net, 1000)).slice(0, clients);
    const bare = () =>
      drive(
        agents.map((_, actor) => httpSender(net, port, actor)),
        eventsPerRound,
      );
    const ours = () =>
      drive(
        agents.map((agent) => () => toggle(agent)),
        eventsPerRound,
      );
    const rates = await interleaved(7, bare, ours);
    return [ratioRow({ what: "Durable events, 32 clients, 1,000 actors", ...rates, unit: "a second", atLeast: 0.5 })];
  });
