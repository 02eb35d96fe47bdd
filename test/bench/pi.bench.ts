import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { encode } from "gpt-tokenizer";
import { dist } from "../support/test-net.ts";
import { populate, withNet } from "./load.ts";
import { interleaved, ratioRow, timed } from "./measure.ts";

let marks = 0;

/** From calling `prompt` with a new text until the model gets it. */
async function untilRequest(net, prompt) {
  const mark = `mark ${marks++}.`;
  const start = performance.now();
  await prompt(mark);
  return (await net.model.request(({ messages }) => messages.at(-1).text.includes(mark))).at - start;
}

async function piStart(net) {
  let pi;
  const ms = await untilRequest(net, async (message) => {
    pi = await net.pi({ join: false });
    pi.write({ type: "prompt", message });
  });
  await pi.event(({ type }) => type === "agent_settled");
  await pi.quit();
  return ms;
}

async function idleAgentRow(net) {
  const pi = await net.pi({ name: "idle" });
  const settledAfter = async (prompt) => {
    const from = pi.events.length;
    const ms = await untilRequest(net, prompt);
    await pi.event(({ type }) => type === "agent_settled", from);
    await net.actor("idle", "idle");
    return ms;
  };
  const direct = () => settledAfter((message) => pi.write({ type: "prompt", message }));
  const sent = () => settledAfter((message) => void net.boss.request("send", { to: "idle", message }));
  const times = await interleaved(50, direct, sent);
  return ratioRow({
    what: "Message to an idle agent until its model request, against a prompt",
    ...times,
    unit: "ms",
    atMost: 1.5,
  });
}

/** The system prompt and the tool schemas, as sent. */
async function promptOf(net, pi) {
  await pi.run("hello");
  const { messages, body } = net.model.requests.at(-1);
  return `${messages[0].text}${JSON.stringify(body.tools)}`;
}

async function tokenRows(net) {
  const alone = encode(await promptOf(net, await net.pi({ join: false, args: ["--no-extensions"] }))).length;
  const pi = await net.pi({ name: "counted" });
  const rows = [];
  for (const [position, limit] of [
    ["member", 1600],
    ["main", 2200],
  ]) {
    if (position === "main") await pi.boss();
    const prompt = await promptOf(net, pi);
    await net.boss.request("session.rename", { who: pi.id, name: `counted ${position}` });
    const isStatic = prompt === (await promptOf(net, pi));
    const added = encode(prompt).length - alone;
    const ours = `${added} more, ${isStatic ? "unchanged" : "CHANGED"} between turns`;
    rows.push({
      what: `Prompt tokens of a ${position}`,
      baseline: `${alone}`,
      ours,
      target: `≤ ${limit} more`,
      met: added <= limit && isStatic,
    });
  }
  return rows;
}

async function cliRow(net) {
  await populate(net, 20);
  const run =
    (...args) =>
    () =>
      timed(() => execFileSync(process.execPath, args, { env: net.env, cwd: net.home }));
  const times = await interleaved(50, run("-e", "0"), run(join(dist, "sb.cjs"), "actor", "ls"));
  return ratioRow({ what: "`sb actor ls`, against `node -e 0`", ...times, unit: "ms", atMost: 2 });
}

export default () =>
  withNet({}, (net) =>
    withNet({ settings: { packages: [] } }, async (plain) => {
      const starts = await interleaved(
        100,
        () => piStart(plain),
        () => piStart(net),
      );
      const startRow = ratioRow({
        what: "pi's start until its first model request, against pi alone",
        ...starts,
        unit: "ms",
        atMost: 1.1,
      });
      const cli = await cliRow(net);
      await net.watch();
      return [startRow, cli, await idleAgentRow(net), ...(await tokenRows(net))];
    }),
  );
