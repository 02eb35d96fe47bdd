import * as childProcess from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { constants } from "node:os";
import { dirname } from "node:path";
import type { Grant } from "../../protocol/commands/slots.ts";
import { processHello } from "../../protocol/dial.ts";
import { givenBackFile } from "../../protocol/fleet-names.ts";
import { noServer, Refusal } from "../../protocol/refusal.ts";
import { StandingLine } from "../../protocol/standing-line.ts";
import type { LocalCall } from "../local-command.ts";

const answerMs = 20_000;
const releaseMs = 2000;

/** `code` is as a shell would give it. `wasCutShort` is true if a signal to this process ended the command. */
async function run(
  [program = "", ...args]: string[],
  env: Record<string, string>,
): Promise<{ code: number; wasCutShort: boolean }> {
  // On Windows, npm and its like are batch files, which Node does not start.
  const { spawn } = process.platform === "win32" ? await import("cross-spawn") : childProcess;
  return new Promise((resolve) => {
    let signalled = false;
    const end = (code: number): void => resolve({ code, wasCutShort: signalled && code !== 0 });
    const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
    for (const signal of ["SIGTERM", "SIGHUP", "SIGINT"] as const) {
      process.on(signal, () => {
        signalled = true;
        // A terminal has sent its Ctrl-C to the command too.
        if (signal !== "SIGINT" || !process.stdin.isTTY) child.kill(signal);
      });
    }
    child.on("exit", (code, signal) => end(code ?? 128 + (signal ? constants.signals[signal] : 0)));
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      process.stderr.write(`sb: ${program}: ${code === "ENOENT" ? "command not found" : `cannot be run (${code})`}\n`);
      end(code === "ENOENT" ? 127 : 126);
    });
  });
}

/** A script for a shell is known by its first word. Arguments stay out of the journal, since they can hold secrets. */
function labelOf(command: string[]): string {
  const words = command[1] === "-c" ? (command[2] ?? "").trim().split(/\s+/) : command;
  const [program = "", verb = ""] = words.filter((word) => !word.includes("="));
  return `${program} ${/^[a-z:-]{1,20}$/.test(verb) ? verb : ""}`.trim();
}

/** The note comes first: a server that finds this process dead, and no note, ends what the command left running. */
async function giveBack(line: StandingLine, note: string, id: string): Promise<void> {
  // Neither failure may change the command's exit code.
  await mkdir(dirname(note), { recursive: true, mode: 0o700 })
    .then(() => writeFile(note, ""))
    .catch(() => {});
  if (!line.connected) return;
  await line.client.request("slot.release", { id }, { signal: AbortSignal.timeout(releaseMs) }).catch(() => {});
}

export default async function slot(
  call: LocalCall<{ command: string[]; label?: string; orRun?: boolean }>,
): Promise<number> {
  const { input, paths, dist } = call;
  const id = `slot-${randomUUID().slice(-12)}`;
  const label = (input.label ?? labelOf(input.command)).slice(0, 200);
  const granted = Promise.withResolvers<Grant>();
  // It comes back after a crash of the server, and starts one, so that those who wait are not stranded.
  const line = new StandingLine(dist, paths, { hello: processHello, onWelcome: () => {}, onDown: () => {} });
  const silence = setTimeout(() => granted.reject(new Refusal("no-server", "the server does not answer.")), answerMs);
  let hasSaid = false;
  const onItem = (item: { waiting: string } | Grant): void => {
    clearTimeout(silence);
    if ("env" in item) granted.resolve(item);
    else if (!hasSaid) process.stderr.write(`sb: ${item.waiting}\n`);
    hasSaid = true;
  };
  if (line.isStopped() || !existsSync(paths.database)) granted.reject(noServer());
  else {
    line.client.request("slot.take", { id, label }, { onItem }).catch(granted.reject);
    void line.keepUp();
  }
  try {
    const grant = await granted.promise.catch((error: unknown) => {
      if (!input.orRun) throw error;
      line.close();
      return null;
    });
    const { code, wasCutShort } = await run(input.command, grant?.env ?? {});
    // A shell that is signalled leaves its children running. A slot that is not given back, the server clears.
    if (grant && !grant.nested && !wasCutShort) await giveBack(line, givenBackFile(paths, id), id);
    return code;
  } finally {
    clearTimeout(silence);
    line.close();
  }
}
