import { populate, toggle, unlimited, withNet } from "./load.ts";
import { interleaved, ratioRow, timed } from "./measure.ts";

async function joinOnce(net) {
  let agent;
  const ms = await timed(async () => {
    agent = await net.agent("newcomer");
  });
  await agent.request("session.quit", {});
  agent.line.close();
  return ms;
}

const operations = {
  "One event": ({ agents }) => timed(() => toggle(agents[Math.floor(Math.random() * agents.length)])),
  "One join": ({ net }) => joinOnce(net),
  "One `actor show`": ({ net, agents }) =>
    timed(() => net.boss.request("actor.show", { who: `agent-${agents.length - 1}` })),
};

export default () =>
  withNet(unlimited, (smallNet) =>
    withNet(unlimited, async (largeNet) => {
      const small = { net: smallNet, agents: await populate(smallNet, 100) };
      const large = { net: largeNet, agents: await populate(largeNet, 10_000) };
      const rows = [];
      for (const [name, operation] of Object.entries(operations)) {
        const costs = await interleaved(
          500,
          () => operation(small),
          () => operation(large),
        );
        rows.push(ratioRow({ what: `${name} at 10,000 actors, against 100`, ...costs, unit: "ms", atMost: 1.5 }));
      }
      return rows;
    }),
  );
