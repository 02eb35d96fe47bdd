import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { RelayLine } from "../../src/link/relay-line.ts";
import { usualQuotas } from "../../src/relay/quotas.ts";
import { startRelay } from "../../src/relay/relay.ts";
import { SqliteRelayStore } from "../../src/relay/sqlite/relay-store.ts";
import { issueToken } from "../../src/relay/tokens.ts";
import { newSlot, PaperTeam } from "../link/paper-team.ts";
import { helloOf } from "./swarm.ts";
import { visit } from "./visit.ts";

test("a founding that lands late neither refuses the device's next connection nor ends it", async () => {
  const folder = mkdtempSync(join(tmpdir(), "sb-relay-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const store = new SqliteRelayStore(folder);
  onTestFinished(() => store.close());
  const relayWith = async (change) => {
    const slow = {
      id: store.id,
      onBreak() {},
      sweep: async () => {},
      ping: async () => {},
      open(...args) {
        const team = store.open(...args);
        return Object.assign(team, change({ found: team.found.bind(team), close: team.close.bind(team) }));
      },
    };
    const log = pino({ enabled: false });
    const relay = await startRelay({ store: slow, quotas: usualQuotas, log, host: "127.0.0.1", port: 0 });
    onTestFinished(() => relay.close());
    return { origin: `http://127.0.0.1:${relay.port}` };
  };
  const [asked, left, answered] = Array.from({ length: 3 }, () => Promise.withResolvers());
  const first = await relayWith(({ found, close }) => ({
    found(...args) {
      asked.resolve(() => found(...args));
      return answered.promise;
    },
    close: () => left.resolve(close()),
  }));
  const second = await relayWith(({ found }) => ({
    async found(...args) {
      await (await asked.promise)();
      return found(...args);
    },
  }));

  const team = new PaperTeam(1);
  const [ann] = team.devices;
  const hello = { found: { token: await issueToken(store), entry: team.entries[0] } };
  const abandoned = new RelayLine(first.origin, { hello: (challenge) => helloOf(team, ann, challenge, hello) });
  await asked.promise;
  abandoned.close();
  await left.promise;
  const { line } = await visit(second, team, ann, hello);
  answered.resolve(true);
  await tick();
  await expect(line.request({ type: "invite", slot: newSlot() })).resolves.toBeUndefined();
});
