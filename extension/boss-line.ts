import { join } from "node:path";
import type { OutputOf } from "../src/protocol/command.ts";
import { cliCommands, parseCommandLine, splitLine } from "../src/protocol/command-line.ts";
import type { Commands } from "../src/protocol/commands/index.ts";
import { type Completion, complete } from "../src/protocol/complete.ts";
import { nodeProgram } from "../src/protocol/node-program.ts";
import { printable } from "../src/protocol/printable.ts";
import { Refusal } from "../src/protocol/refusal.ts";
import { bringUp } from "../src/protocol/start-server.ts";
import { linkBossLines } from "./link/boss-lines.ts";
import type { Membership } from "./membership.ts";

const completionMs = 300;
const localSeconds = 30;
const offered = cliCommands.filter(({ cli }) => !cli.ownTerminal);

/** For what needs no server. This `sb` counts as the agent, which is why the rest goes over the session's connection. */
async function runSb({ pi, context }: Membership, words: string[]): Promise<string> {
  const args = [join(import.meta.dirname, "sb.cjs"), ...words];
  const options = { cwd: context.cwd, timeout: localSeconds * 1000 };
  const { stdout, stderr, code, killed } = await pi.exec(nodeProgram(), args, options);
  if (killed) throw new Refusal("too-slow", `that was stopped after ${localSeconds} s. Run it with sb on a terminal.`);
  const output = `${stdout}${stderr}`.trim();
  // The doctor also exits with 1 for what its report has found.
  if (code !== 0 && !stdout) throw new Refusal("failed", output.replace(/^sb: /, "") || `it exited with ${code}.`);
  return output;
}

export async function runLine(membership: Membership, line: string): Promise<string> {
  const words = line.trim() ? splitLine(line) : ["promote"];
  const invocation = parseCommandLine(words);
  if ("help" in invocation) return invocation.help;
  const { command, input, json } = invocation;
  if (command.cli.ownTerminal)
    throw new Refusal("usage", `that needs a terminal of its own. Run there: sb ${line.trim()}`);
  for (const hook of linkBossLines) {
    const answer = await hook(membership, command, input);
    if (answer !== undefined) return answer;
  }
  const ask = async (name: string): Promise<string> => {
    const onItem = (_: unknown, text: string): void =>
      membership.guarded(() => membership.context.ui.notify(printable(text), "info"));
    const { result, text } = await membership.call(name, input, { asBoss: true, text: true, onItem });
    return json ? JSON.stringify(result) : text;
  };
  if (command.name === "up" || command.name === "gui")
    await bringUp(import.meta.dirname, membership.paths, { isBoss: true });
  if (command.name === "up") return ask("status");
  return command.cli.local === "only" ? runSb(membership, words) : ask(command.name);
}

export async function completionsOf(typed: string, membership: Membership | undefined): Promise<Completion[] | null> {
  const signal = AbortSignal.timeout(completionMs);
  const actors = async (): Promise<OutputOf<Commands["actor.ls"]>> =>
    (await membership?.line.client.request("actor.ls", {}, { signal })) ?? [];
  const fitting = await complete(typed, offered, actors);
  // An open list takes the Enter for its first item, which would turn /boss auto into /boss auto on.
  const isWhole = !typed || fitting.some(({ value }) => value === typed);
  return isWhole || fitting.length === 0 ? null : fitting;
}
