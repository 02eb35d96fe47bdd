import { join } from "node:path";
import { TestNet } from "../support/test-net.ts";
import { Depot } from "../train/depot.ts";
import { interleaved, median, ratioRow, timed } from "./measure.ts";

const [fileCount, cars, pairs] = [20_000, 32, 3];
const pathOf = (file) => `src/${file % 200}/${file}.txt`;

/** From `add` until the cars are in the boss's checkout, with `true` as the check. */
export default async function bench() {
  const net = new TestNet();
  try {
    await net.start();
    const files = Object.fromEntries(Array.from({ length: fileCount }, (_, file) => [pathOf(file), `${file}\n`]));
    net.write(".config/git/config", "[gc]\nauto = 0\n");
    const depot = new Depot(net, { files, check: "true", maxCars: 64 });
    depot.git("gc", "--quiet");
    const plain = join(net.home, "plain");
    depot.git("worktree", "add", "-q", "-b", "plain", plain);
    let made = 0;
    const branchesFrom = (base) =>
      depot.branches(
        Object.fromEntries(Array.from({ length: cars }, () => [`car-${++made}`, [{ [pathOf(made)]: "new\n" }, base]])),
      );
    const queueing = [];

    function merges() {
      const branches = branchesFrom("plain");
      return timed(() => {
        for (const branch of branches) net.git(plain, "merge", "--quiet", "--no-edit", branch);
      });
    }

    async function train() {
      const branches = branchesFrom("main");
      queueing.push(await timed(() => depot.add(branches)));
      let states;
      const ms = await timed(async () => ({ states } = await depot.depart()));
      if (branches.some((branch) => states[branch] !== "landed")) throw new Error("a good car did not land");
      return ms;
    }

    await train();
    await merges();
    const { baseline, ours } = await interleaved(pairs, merges, train);
    const what = `Queueing, merging, checking out and landing ${cars} good cars, 20,000 files, against ${cars} git merges`;
    return [ratioRow({ what, baseline, ours: ours + median(queueing), unit: "ms", atMost: 0.33 })];
  } finally {
    await net.close();
  }
}
