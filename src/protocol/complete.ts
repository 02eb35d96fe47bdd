import { commandOf } from "./command-line.ts";
import { type CliCommand, flagsOf } from "./usage.ts";

export interface Completion {
  /** The whole line, as it would be. */
  value: string;
  label: string;
  description?: string;
}

type Actors = () => Promise<readonly { id: string; name: string; position: string | null }[]>;

const actorFields = ["who", "to", "beside", "agent"];

/** What can follow the words typed after `sb` or `/boss`. */
export async function complete(typed: string, commands: readonly CliCommand[], actors: Actors): Promise<Completion[]> {
  const words = typed.split(/\s+/);
  const last = words.pop() ?? "";
  const command = commandOf(words);
  const next: Omit<Completion, "value">[] = [];
  const flagBefore = command && flagsOf(command).find(({ flag }) => `--${flag}` === words.at(-1));
  if (command && last.startsWith("-")) {
    next.push(...flagsOf(command).map(({ flag, help }) => ({ label: `--${flag}`, description: help })), {
      label: "--json",
    });
  } else if (command) {
    const slot =
      flagBefore && flagBefore.type !== "boolean"
        ? flagBefore.name
        : command.cli.positional?.[words.length - command.cli.words.split(" ").length];
    next.push(...(command.cli.fields.find(({ name }) => name === slot)?.choices ?? []).map((label) => ({ label })));
    for (const { id, name, position } of actorFields.includes(slot ?? "") ? await actors().catch(() => []) : []) {
      // A name that a shell would split or expand is offered as its id.
      next.push({ label: /^[\w.-]+$/.test(name) ? name : id, description: `${position} ${name}` });
    }
  }
  const before = typed.slice(0, typed.length - last.length);
  return [
    ...commands.map(({ cli, help }) => ({ value: cli.words, label: cli.words, description: help })),
    ...next.map((item) => ({ ...item, value: before + item.label })),
  ].filter(({ value }) => value.startsWith(typed));
}
