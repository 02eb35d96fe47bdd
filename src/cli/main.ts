import { join } from "node:path";
import { parseCommandLine } from "../protocol/command-line.ts";
import type { Hello } from "../protocol/commands/agent.ts";
import { processHello } from "../protocol/dial.ts";
import { manifest } from "../protocol/manifest.ts";
import { statePaths } from "../protocol/paths.ts";
import { printable } from "../protocol/printable.ts";
import { reasonOf } from "../protocol/refusal.ts";
import { withServer } from "../protocol/with-server.ts";
import type { LocalCall, LocalCommand } from "./local-command.ts";

const dist = import.meta.dirname;
const hello = (): Hello => ({ ...processHello(), package: { version: manifest.version, dist } });
const exitCodes: Readonly<Record<string, number>> = { usage: 2, "no-server": 3 };

function write(value: unknown, text: string, json: boolean): void {
  const output = json ? JSON.stringify(value) : printable(text);
  if (output) process.stdout.write(`${output}\n`);
}

async function run(args: string[]): Promise<number | undefined> {
  if (args[0] === "--version" || args[0] === "-v")
    return void write(manifest.version, manifest.version, args.includes("--json"));
  const invocation = parseCommandLine(args);
  if ("help" in invocation) return void write(null, invocation.help, false);
  const { command, input, json, hasText } = invocation;
  const paths = statePaths();
  const print = (value: unknown, text: string): void => write(value, text, json);
  const { local } = command.cli;
  if (
    local === "only" ||
    local === "always" ||
    (local === "terminal" && !json && !hasText && process.stdout.isTTY && process.stdin.isTTY)
  ) {
    const call: LocalCall = {
      input,
      json,
      paths,
      dist,
      print,
      withServer: (work, options) => withServer({ paths, hello }, work, options),
    };
    const loaded = require(join(dist, "local", `${command.name}.cjs`)) as { default: LocalCommand };
    return loaded.default(call as LocalCall<never>);
  }
  const options = { text: json ? false : ("only" as const), onItem: print };
  const reply = await withServer({ paths, hello }, ({ client }) => client.call(command.name, input, options), command);
  if (!command.streams || reply.result !== null || reply.text) print(reply.result, reply.text);
  return 0;
}

function fail(error: unknown, args: string[]): number {
  const code = String((error as { code?: unknown }).code ?? "failed");
  const message = `sb: ${reasonOf(error)}`;
  const down = { running: false, pid: null, version: manifest.version, url: null };
  // After `--` it would be part of a text.
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  const isStatus = own.find((arg) => arg !== "--json") === "status";
  if (own.includes("--json")) write({ ...(isStatus && down), error: { code, message } }, "", true);
  process.stderr.write(`${printable(message)}\n`);
  return exitCodes[code] ?? 1;
}

function end(code = 0, error: NodeJS.ErrnoException | null = process.stdout.errored): never {
  // A reader such as `head` has seen enough.
  if (!error || error.code === "EPIPE") process.exit(code);
  process.stderr.write(`sb: the output could not be written (${reasonOf(error)}).\n`);
  process.exit(code || 1);
}

process.stdout.on("error", (error) => end(0, error));
const args = process.argv.slice(2);
run(args)
  .catch((error: unknown) => fail(error, args))
  .then((code) => {
    // Sooner than waiting for handles to close, but only once the output has left.
    process.stdout.write("", () => end(code));
  });
