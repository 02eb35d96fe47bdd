import { cpSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { startNet } from "../support/net.ts";
import { dispatch, withPi } from "./support.ts";

test("a copy of the state folder does not serve while the original's server or agents live, so it ends none of them", async () => {
  const net = await startNet({ config: { planFirst: false } });
  const lead = await net.agent("lead", { env: withPi(net, "exec sleep 600") });
  await dispatch(lead, "alpha", "Work");
  const alpha = identify((await net.actor(({ name, pid }) => name === "alpha" && pid)).pid);
  const copy = { env: { PI_CODING_AGENT_DIR: join(net.home, "copy") } };
  const filter = (path) => statSync(path).isFile() || statSync(path).isDirectory();
  cpSync(net.paths.agent, copy.env.PI_CODING_AGENT_DIR, { recursive: true, filter });

  expect((await net.sb("up", copy)).stderr).toMatch(/copied or moved from .* its server, .*alpha \(process \d+\)/);
  await net.killServer();
  expect((await net.sb("up", copy)).stderr).toMatch(/still run: (lead|alpha)/);
  expect((await net.sb("stop", copy)).code).toBe(0);
  expect(processes.isAlive(alpha)).toBe(true);
});
