import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { OutputOf } from "../src/protocol/command.ts";
import { cliCommands, parseCommandLine, splitLine } from "../src/protocol/command-line.ts";
import type { Commands } from "../src/protocol/commands/index.ts";
import { complete } from "../src/protocol/complete.ts";
import { printable } from "../src/protocol/printable.ts";
import { Refusal, reasonOf } from "../src/protocol/refusal.ts";
import { bringUp } from "../src/protocol/start-server.ts";
import type { CliCommand } from "../src/protocol/usage.ts";
import type { Membership } from "./membership.ts";

/** Lets a subject run one of its commands differently inside pi. Return undefined to leave it to the usual route. */
export type BossLineHook = (
  membership: Membership,
  command: CliCommand,
  input: Record<string, unknown>,
) => Promise<string | undefined>;

const completionMs = 300;
const offered = cliCommands.filter(({ cli }) => !cli.ownTerminal);

/** For what needs no server. This `sb` counts as the agent, which is why the rest goes over the session's connection. */
async function runSb({ pi, context }: Membership, words: string[]): Promise<string> {
  const args = [join(import.meta.dirname, "sb.cjs"), ...words];
  const { stdout, stderr } = await pi.exec(process.execPath, args, { cwd: context.cwd, timeout: 30_000 });
  return `${stdout}${stderr}`.trim();
}

async function runLine(membership: Membership, line: string, hooks: readonly BossLineHook[]): Promise<string> {
  const words = line.trim() ? splitLine(line) : ["promote"];
  const invocation = parseCommandLine(words);
  if ("help" in invocation) return invocation.help;
  const { command, input, json } = invocation;
  if (command.cli.ownTerminal)
    throw new Refusal("usage", `that needs a terminal of its own. Run there: sb ${line.trim()}`);
  for (const hook of hooks) {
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

/** `/boss <words>` is `sb <words>`. Injected messages are custom ones, which pi never runs as commands. */
export function registerBossCommand(
  pi: ExtensionAPI,
  current: () => Membership | undefined,
  hooks: readonly BossLineHook[],
): void {
  pi.registerCommand("boss", {
    description: "Lead this tab, or run an sb command (/boss help)",
    async getArgumentCompletions(typed) {
      const signal = AbortSignal.timeout(completionMs);
      const actors = async (): Promise<OutputOf<Commands["actor.ls"]>> =>
        (await current()?.line.client.request("actor.ls", {}, { signal })) ?? [];
      const fitting = (await complete(typed, offered, actors)).filter(({ value }) => value !== typed);
      // With nothing typed, an open list would turn the Enter of a bare /boss into its first item.
      return typed && fitting.length > 0 ? fitting : null;
    },
    async handler(line, context) {
      const membership = current();
      if (!membership) {
        return context.ui.notify(
          "sb: this session stays out of the net (STRAW_BOSS=off, a one-shot run, or an ignored folder).",
          "warning",
        );
      }
      const [text, level] = await runLine(membership, line, hooks).then(
        (answer) => [answer || "Done.", "info"] as const,
        (error: unknown) => [`sb: ${reasonOf(error)}`, "error"] as const,
      );
      membership.guarded(() => context.ui.notify(printable(text), level));
    },
  });
}
