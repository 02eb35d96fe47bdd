import { dirname, join } from "node:path";
import { root } from "../support/pi.ts";

/** Options for a net whose towers find pi though no real pi has joined. It keeps no spare unless asked. */
export const towerNet = ({ towerRuns, ...config } = {}) => ({
  config: { towerPane: false, ...config, towerRuns: { spare: false, ...towerRuns } },
  env: { PATH: `${dirname(process.execPath)}:${join(root, "node_modules/.bin")}:/usr/local/bin:/usr/bin:/bin` },
});

export const userText = ({ messages }) =>
  messages
    .filter(({ role }) => role === "user")
    .map(({ text }) => text)
    .join("\n");

export const toolResults = ({ messages }) => messages.filter(({ role }) => role === "tool").map(({ text }) => text);

export const briefOf = (request) => userText(request).match(/\[sb brief [\s\S]*?\n\[sb end .*?\]/)[0];

/** A protocol agent that is its tab's main. */
export async function main(net, name, cwd, env) {
  const agent = await net.agent(name, { cwd, env });
  await agent.request("session.promote", {});
  return agent;
}
