import { call } from "../support/model.ts";
import { isIn } from "../support/test-net.ts";
import { main, towerNet, userText } from "../tower/real-net.ts";
import { withNet } from "./load.ts";
import { figure, interleaved, median, ratioRow } from "./measure.ts";

let marks = 0;

/** From calling `prompt` with a new text until the model gets it. */
async function untilRequest(net, prompt) {
  const mark = `mark ${marks++}.`;
  const start = performance.now();
  await prompt(mark);
  return (await net.model.request((request) => userText(request).includes(mark))).at - start;
}

/** Without Straw Boss. */
async function coldPi(net, cwd) {
  let pi;
  const ms = await untilRequest(net, async (message) => {
    pi = await net.pi({ cwd, join: false, args: ["--no-extensions"] });
    pi.write({ type: "prompt", message });
  });
  await pi.kill();
  return ms;
}

async function wake(net, lead) {
  const done = net.model.script(call("tower_done"));
  return untilRequest(net, (mark) => void lead.request("tower.call", { message: `${mark} ${done}` }));
}

/** Every run has ended, and the next spare has started. */
async function rested(net) {
  await net.until(() => {
    const runs = [...net.views.values()].filter(({ chart, ended }) => chart === "run" && !ended);
    return runs.length === 1 && isIn(runs[0], "spare.ready");
  });
  // A spare in use has waited for minutes, and is not still compiling.
  await new Promise((resolve) => setTimeout(resolve, 400));
}

export default () =>
  withNet(towerNet({ towerRuns: { spare: true } }), async (net) => {
    await net.watch();
    const repos = ["a", "b", "c", "d"].map((name) => net.repo(name));
    const leads = await Promise.all(repos.map((repo, index) => main(net, `lead-${index}`, repo)));
    const afterRest = async (measure) => {
      const result = await measure();
      await rested(net);
      return result;
    };
    await afterRest(() => wake(net, leads[0]));
    let turn = 0;
    const times = await interleaved(
      13,
      () => coldPi(net, repos[0]),
      () => afterRest(() => wake(net, leads[turn++ % leads.length])),
    );
    const rounds = [];
    while (rounds.length < 3) rounds.push(await afterRest(() => Promise.all(leads.map((lead) => wake(net, lead)))));
    const [first, last] = [Math.min, Math.max].map((pick) =>
      figure(median(rounds.map((round) => pick(...round))), "ms"),
    );
    return [
      ratioRow({ what: "Tower wake until its model request, against a cold pi", ...times, unit: "ms", atMost: 0.2 }),
      { what: "Four towers waking at once, with one spare", ours: `first ${first}, last ${last}` },
    ];
  });
