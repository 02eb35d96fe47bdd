import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isListening, serverCommand } from "../../src/protocol/start-server.ts";
import { dist } from "../support/test-net.ts";
import { drive, populate, residentMegabytes, toggle, unlimited, withNet } from "./load.ts";
import { figure, interleaved, ratioRow, timed } from "./measure.ts";

/** From starting the server's process until it has answered a request. */
async function untilServing(net) {
  rmSync(net.paths.stopped, { force: true });
  let server;
  const ms = await timed(async () => {
    server = spawn(process.execPath, serverCommand(dist, net.paths).args, { env: net.env });
    while (!(await isListening(net.paths.socket))) await sleep(2);
    await (await net.connect()).client.request("status", {});
  });
  server.kill();
  await once(server, "exit");
  return ms;
}

async function idlePiMegabytes(net) {
  const pi = await net.pi({ join: false, args: ["--no-extensions"] });
  await pi.run("hello");
  return residentMegabytes(pi.pid);
}

export default () =>
  withNet(unlimited, (net) =>
    withNet({}, async (empty) => {
      const agents = await populate(net, 1000);
      const senders = Array.from({ length: 40 }, (_, lane) => {
        let turn = 0;
        return () => toggle(agents[lane * 25 + (turn++ % 25)]);
      });
      const sizes = [];
      for (let tenth = 0; tenth < 10; tenth++) {
        await drive(senders, 100_000);
        sizes.push(residentMegabytes(net.status.pid));
      }
      const memory = { baseline: await idlePiMegabytes(empty), ours: Math.max(...sizes) };

      await Promise.all([net.sb("stop"), empty.sb("stop")]);
      const fromNothing = () => {
        rmSync(empty.paths.state, { recursive: true });
        return untilServing(empty);
      };
      const starts = await interleaved(9, fromNothing, () => untilServing(net));
      return [
        ratioRow({
          what: "Server's peak memory at 1,000 actors, against one idle pi",
          ...memory,
          unit: "MB",
          atMost: 1,
        }),
        {
          what: "Server's memory after 1,000,000 events, against 200,000",
          baseline: figure(sizes[1], "MB"),
          ours: figure(sizes[9], "MB"),
          target: "flat (≤ 1.1×)",
          met: sizes[9] <= sizes[1] * 1.1,
        },
        ratioRow({
          what: "Restart with 1,000 actors and a million rows, against an empty folder",
          ...starts,
          unit: "ms",
          atMost: 2,
        }),
      ];
    }),
  );
