import { type ParseArgsOptionsConfig, parseArgs } from "node:util";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { helpOf, listing, overview, under } from "./help.ts";
import { manifest } from "./manifest.ts";
import { bare, type CliCommand, flagOf, flagsOf, isCliCommand, usageOf } from "./usage.ts";

export type Invocation =
  { help: string } | { command: CliCommand; input: Record<string, unknown>; json: boolean; hasText: boolean };

export const cliCommands = manifest.commands.filter(isCliCommand);

/** These may also stand before and among the command's words. */
const commonFlags = ["--json", "--help", "-h"];

/** The command whose words begin `args`; the longest wins. */
export function commandOf(args: readonly string[]): CliCommand | undefined {
  return cliCommands
    .filter(({ cli }) => cli.words.split(" ").every((word, index) => args[index] === word))
    .sort((a, b) => b.cli.words.length - a.cli.words.length)[0];
}

function optionsOf(command: CliCommand): ParseArgsOptionsConfig {
  const options: ParseArgsOptionsConfig = { json: { type: "boolean" }, help: { type: "boolean", short: "h" } };
  for (const { name, flag, type } of flagsOf(command)) {
    const short = command.cli.short?.[name];
    options[flag] = { type: type === "boolean" ? type : "string", multiple: type === "list", ...(short && { short }) };
  }
  return options;
}

function listCommands(args: readonly string[]): Invocation {
  const words = args.filter((arg) => !arg.startsWith("-") && arg !== "help");
  const group = words.length === 0 ? cliCommands : under(cliCommands, words[0] ?? "");
  if (group.length === 0) {
    const below = cliCommands.filter(({ cli }) => cli.words.endsWith(` ${words[0]}`));
    const remedy = below.length > 0 ? `These exist:\n${listing(below)}` : "See: sb --help";
    throw new Refusal("usage", `there is no command ${words[0]}. ${remedy}`);
  }
  if (words.length > 1)
    throw new Refusal("usage", `there is no command ${words.join(" ")}. These exist:\n${listing(group)}`);
  return {
    help: `Usage: sb <command> [--json] [--help]\n\n${words.length === 0 ? overview(cliCommands) : listing(group)}`,
  };
}

/** Turns words into a command's input. Whether the values are right is for the server to say. */
export function parseCommandLine(args: readonly string[]): Invocation {
  if (args[0] === "help") return parseCommandLine([...args.slice(1), "--help"]);
  const wordPlaces = [...args.keys()].filter((at) => !commonFlags.includes(args[at] ?? ""));
  const command = commandOf(wordPlaces.map((at) => args[at] ?? ""));
  if (!command) return listCommands(args);
  const { cli } = command;
  const usage = [usageOf(command), ...flagsOf(command).map((field) => `[${flagOf(command, field)}]`)].join(" ");
  const wrong = (cause: string): Refusal => new Refusal("usage", `${cause}\nUsage: sb ${usage}`);
  const takesText = cli.positional?.some((slot) => slot.endsWith("...")) ?? false;
  let parsed: { values: Record<string, unknown>; positionals: string[] };
  try {
    const named = wordPlaces.slice(0, cli.words.split(" ").length);
    const rest = args.filter((_, at) => !named.includes(at));
    parsed = parseArgs({ args: rest, options: optionsOf(command), allowPositionals: true });
  } catch (error) {
    const unknown = reasonOf(error).match(/^Unknown option '(.*?)'/)?.[1];
    const remedy = takesText ? " If it is part of the last argument, put -- before that." : "";
    throw wrong(unknown ? `${cli.words} has no option ${unknown}.${remedy}` : reasonOf(error));
  }
  const { values, positionals } = parsed;
  if (values.help) return { help: helpOf(command, cliCommands) };
  const hasText = positionals.length >= (cli.positional?.findIndex((slot) => slot.endsWith("...")) ?? -1) + 1;
  const given = new Map(flagsOf(command).map(({ name, flag }) => [name, values[flag]]));
  for (const slot of cli.positional ?? []) {
    const words = positionals.splice(0, slot.endsWith("...") ? positionals.length : 1);
    const isList = cli.fields.find(({ name }) => name === bare(slot))?.type === "list";
    if (words.length > 0) given.set(bare(slot), isList ? words : words.join(" "));
  }
  if (positionals.length > 0) throw wrong(`unexpected argument ${positionals[0]}. See: sb ${cli.words} --help`);
  const input: Record<string, unknown> = {};
  for (const { name, type, required } of cli.fields) {
    const value = given.get(name);
    const flag = flagsOf(command).find((field) => field.name === name)?.flag;
    const shown = flag ? `--${flag}` : `<${name}>`;
    if (value === undefined && required) throw wrong(`${shown} is missing`);
    if (value !== undefined && type === "number" && Number.isNaN(Number(value)))
      throw wrong(`${shown} takes a plain number, not ${value}`);
    if (value !== undefined) input[name] = type === "number" ? Number(value) : value;
  }
  return { command, input, json: values.json === true, hasText: takesText && hasText };
}

/** Splits a typed line into words. A closing text is kept exactly as typed, quotes and dashes included. */
export function splitLine(line: string): string[] {
  const matches = [...line.matchAll(/"([^"]*)"(?=\s|$)|'([^']*)'(?=\s|$)|\S+/g)];
  const words = matches.map((match) => match[1] ?? match[2] ?? match[0]);
  const command = commandOf(words);
  const slots = command?.cli.positional ?? [];
  const last = slots.at(-1) ?? "";
  if (!command || !last.endsWith("...")) return words;
  if (command.cli.fields.find(({ name }) => name === bare(last))?.type === "list") return words;
  const { tokens } = parseArgs({ args: words, options: optionsOf(command), strict: false, tokens: true });
  const before = command.cli.words.split(" ").length + slots.length - 1;
  const first = tokens.filter(({ kind }) => kind === "positional")[before]?.index;
  if (first === undefined || first === words.length - 1) return words;
  const head = words.slice(0, first);
  return [...head, ...(head.includes("--") ? [] : ["--"]), line.slice(matches[first]?.index).trimEnd()];
}
