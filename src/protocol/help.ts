import { type CliCommand, flagOf, flagsOf, usageOf } from "./usage.ts";

/** First words, by topic. One that is in none is listed last. */
const topics: Readonly<Record<string, string>> = {
  "Start here": "demo doctor status gui top queue",
  Agents: "open attach send broadcast transcript diff pane actor messages promote rename duty leave join",
  "Putting agents away": "close stash pop restore",
  Coordination: "head tower towers memory board claim claims train",
  "While you are away": "auto report pause resume cost budget procs slot slots reap",
  "Other computers": "link operate",
  "The server, and set-up": "up stop restart serve logs backup hooks hook sidebar completion",
};

function columns(rows: [string, string][], width = Math.max(...rows.map(([left]) => left.length))): string {
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`.trimEnd()).join("\n");
}

export const under = (commands: readonly CliCommand[], words: string): CliCommand[] =>
  commands.filter(({ cli }) => cli.words.startsWith(`${words} `));

export const listing = (commands: readonly CliCommand[]): string =>
  columns(commands.map((command) => [usageOf(command), command.help]));

export function helpOf(command: CliCommand, commands: readonly CliCommand[]): string {
  const slots = command.cli.fields
    .filter(({ name }) => !flagsOf(command).some((flag) => flag.name === name))
    .map(({ name, help, choices }): [string, string] => [name, [choices.join(", "), help].filter(Boolean).join(". ")])
    .filter(([, help]) => help);
  const flags = flagsOf(command).map((field): [string, string] => [flagOf(command, field), field.help]);
  const below = under(commands, command.cli.words);
  return [
    `Usage: sb ${usageOf(command)}`,
    `${command.help}.`,
    columns([...slots, ...flags, ["--json", "Print JSON"]]),
    ...(below.length > 0 ? [listing(below)] : []),
  ].join("\n\n");
}

/** One line for each first word. */
export function overview(commands: readonly CliCommand[]): string {
  const words = [...new Set(commands.map(({ cli }) => cli.words.split(" ")[0] ?? ""))];
  const rowOf = (word: string): [string, string] => {
    const own = commands.find(({ cli }) => cli.words === word);
    const below = new Set(under(commands, word).map(({ cli }) => cli.words.split(" ")[1]));
    return [below.size > 0 ? `${word} …` : word, own?.help.split(". ")[0] ?? [...below].join(", ")];
  };
  const placed = Object.values(topics).flatMap((line) => line.split(" "));
  const more = words.filter((word) => !placed.includes(word)).join(" ");
  const width = Math.max(...words.map((word) => rowOf(word)[0].length));
  const sections = Object.entries({ ...topics, More: more }).flatMap(([title, line]) => {
    const rows = line.split(" ").flatMap((word) => (words.includes(word) ? [rowOf(word)] : []));
    return rows.length > 0 ? `${title}\n${columns(rows, width)}` : [];
  });
  return [...sections, "A word with … has commands below it. See: sb <word> --help"].join("\n\n");
}
