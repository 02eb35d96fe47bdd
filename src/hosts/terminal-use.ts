import { platform } from "../procs/platform.ts";
import type { TerminalFacts } from "../procs/platforms/port.ts";

const terminalOf = (pid: number): Promise<TerminalFacts | null> => platform.terminalOf(pid).catch(() => null);

/** Keys typed in a terminal reach its foreground process group. A program that an agent's shell started has none. */
export async function terminalUse(pid: number): Promise<"foreground" | "background" | "none"> {
  const facts = await terminalOf(pid);
  if (!facts) return "none";
  return facts.isInFront ? "foreground" : "background";
}

/** False for a program in a terminal of its own, such as an editor's, inside the other's. */
export async function sharesTerminal(pid: number, other: number): Promise<boolean> {
  if (pid === other) return true;
  const [own, theirs] = await Promise.all([pid, other].map(terminalOf));
  return Boolean(own) && own?.terminal === theirs?.terminal;
}
