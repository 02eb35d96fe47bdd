/** Runs in a mount namespace of its own, with the slots on one small tmpfs and the repository on another. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { SmallDisk } from "../soak/small-disk.ts";
import { TestNet } from "../support/test-net.ts";
import { Depot, usualCheck } from "./depot.ts";

const net = new TestNet();
await net.start();
const [slots, home] = [join(net.paths.state, "trains"), join(net.home, "disk")].map((path) => new SmallDisk(path, 8));
const fill = ({ ballast }) => `cat /dev/zero > "${ballast}" 2>/dev/null`;
const depot = new Depot(net, { name: "disk/app" });

/** How the train takes the full disk, and what becomes of its car once there is room. */
async function ride(branch, makeRoom) {
  await depot.add(depot.branches({ [branch]: { [branch]: "x" } }));
  const { seq } = [...net.views.values()].reduce((a, b) => (a.seq > b.seq ? a : b));
  await depot.request("depart");
  const hasStopped = ({ states: [state] }) => /awaitingSpace|pausing|held|blocked|ended/.test(state);
  const train = await net.actor((actor) => actor.position === "train" && actor.seq > seq && hasStopped(actor));
  makeRoom();
  // Only to spare the test the pause.
  await depot.request("depart");
  return [train.states[0], train.attention, (await depot.wait()).states[branch]];
}

const seen = {};
try {
  slots.fill();
  seen.checkOut = await ride("a", () => slots.free());

  const squeeze = net.write("squeeze", "");
  const failsMutely = `${fill(slots)}; sleep 0.6; rm "${slots.ballast}"; exit 1`;
  // The server sees a disk that fills and empties only if it gets a turn meanwhile. One sighting is enough.
  depot.setRules({ retries: 5, check: `if [ -e "${squeeze}" ]; then ${failsMutely}; fi; ${usualCheck}` });
  seen.check = await ride("b", () => rmSync(squeeze));

  depot.setRules({ check: `${usualCheck}; ${fill(home)}; true` });
  seen.landing = await ride("c", () => home.free());
  seen.changed = depot.git("status", "--porcelain");
} finally {
  execFileSync("umount", ["--lazy", slots.folder, home.folder]);
  await net.close();
}
console.log(JSON.stringify(seen));
process.exit();
