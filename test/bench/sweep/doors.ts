import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { bare, flagsOf } from "../../../src/protocol/usage.ts";
import { dist } from "../../support/test-net.ts";

/** The words that give a command this input. */
function wordsOf(command, input) {
  const flags = flagsOf(command).flatMap(({ name, flag, type }) =>
    [input[name] ?? []].flat().map((value) => (type === "boolean" ? `--${flag}` : `--${flag}=${value}`)),
  );
  const positional = (command.cli.positional ?? []).flatMap((slot) => input[bare(slot)] ?? []);
  return [...command.cli.words.split(" "), ...flags, ...positional];
}

function unlessRefused(text) {
  if (text.startsWith("sb: ")) throw new Error(text);
  return text;
}

async function sb(world, command, input, { as, stdin, endless = command.streams && command.cli.ownTerminal }) {
  const words = wordsOf(command, input);
  const env = as ? { STRAW_BOSS_TOKEN: world[as].token } : {};
  if (!endless) {
    const { stdout, stderr } = await world.sb(...words, { cwd: world.app, env, input: stdin });
    unlessRefused(stderr);
    return stdout;
  }
  const child = spawn(process.execPath, [join(dist, "sb.cjs"), ...words], { cwd: world.app, env: world.env });
  const [first] = await Promise.race([once(child.stdout, "data"), once(child.stderr, "data")]);
  child.kill();
  return unlessRefused(String(first));
}

/** pi answers the prompt once the command has ended. Link acts ask for a confirmation first. */
async function boss({ typist }, command, input) {
  typist.events.length = 0;
  const ended = typist.rpc("prompt", { message: `/boss ${wordsOf(command, input).join(" ")}` });
  const { id, method } = await typist.event(({ method }) => method === "confirm" || method === "notify");
  if (method === "confirm") typist.write({ type: "extension_ui_response", id, confirmed: true });
  await ended;
  return unlessRefused(typist.events.findLast(({ method }) => method === "notify").message);
}

const puppetOf = ({ tool }) => ["main", "tower"].find((position) => tool.positions.includes(position)) ?? "watchdog";

const isLive = (path) => path.startsWith("live");

async function tool(world, command, input) {
  const puppet = world.puppets[puppetOf(command)];
  if (!command.tool.ends) return unlessRefused(await puppet.call(command.tool.name, input));
  // The model is not asked again, so no result reaches it.
  puppet.start(command.tool.name, input);
  await world.settled(async () => !(await world.ask("actor.show", { who: world.run.id })).states.some(isLive));
  return "";
}

async function overProtocol(world, client, { name, streams }, input) {
  const reply = await (streams ? world.first(client, name, input) : client.request(name, input));
  return JSON.stringify(reply) ?? "";
}

const forBoss = ({ callers }) => callers.includes("boss");

/** Each door says which commands it has, and runs one: to its answer, or to a stream's first item. */
export const doors = {
  sb: { has: ({ cli }) => cli, run: sb },
  "/boss": { has: (command, { as }) => command.cli && !command.cli.ownTerminal && (!as || command.tool), run: boss },
  tool: { has: (command) => command.tool, run: tool },
  page: {
    has: (command, { as }) => forBoss(command) && command.cli?.local !== "only" && !as,
    run: (world, command, input) => overProtocol(world, world.page, command, input),
  },
  // What only the extension, a hook or `sb slot` sends.
  socket: {
    has: ({ cli, tool }, { as }) => !cli && !tool && as,
    run: (world, command, input, { as }) => overProtocol(world, world[as].client, command, input),
  },
};
