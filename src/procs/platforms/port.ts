import type { ProcessId } from "../../../machines/chart.ts";
import type { Marks, SeenProcess } from "../../../machines/procs/ownership.ts";
import { tokenVariable } from "../../protocol/environment.ts";
import { slotVariable } from "../../protocol/fleet-names.ts";

export interface ProcessFacts extends ProcessId {
  parent: number;
  /** Its program's, without a folder. */
  name: string;
}

export interface TerminalFacts {
  /** Equal for the processes of one terminal. */
  terminal: string;
  /** Keys typed there reach it. */
  isInFront: boolean;
}

/** All that differs between Linux, macOS and Windows, but for the socket's address, which clients need too. */
export interface Platform {
  /** For `sb doctor`: what is off here, because its evidence cannot be had. */
  readonly gaps: readonly string[];
  /** Null for a pid that is free, or whose process has ended and waits to be reaped. */
  factsOf(pid: number): ProcessFacts | null;
  /** Errs towards true, so it is no licence to signal. */
  isAlive(process: ProcessId): boolean;
  list(): Promise<SeenProcess[]>;
  /** The working folder and open files of each process that may be read. Throws where that cannot be had. */
  pathsInUse(): Promise<Map<number, string[]>>;
  /** Null for a process without a terminal. */
  terminalOf(pid: number): Promise<TerminalFacts | null>;
  /** A switch that keeps the computer from idle sleep, never for longer than this process lives. */
  awakeSwitch(failed: () => void): (on: boolean) => void;
  /** Where the processor is shared among sessions, and a nice value counts only within one. */
  setSessionPriority?(leader: ProcessId, nice: number): Promise<void>;
  /** How to start, detached, a program whose input must never end. Close `stdin` once it has started. */
  holdingInput(argv: string[], folder: string): { argv: string[]; stdin: number | "ignore" };
  /** Makes a folder, and what is made in it, its owner's alone. */
  makePrivate(folder: string): void;
  /** Scripts, by file name, that run `argv` with their own arguments added. */
  shims(name: string, argv: readonly string[]): Record<string, string>;
}

export function marksOf(variables: readonly string[]): Marks {
  const read = (name: string): string | undefined =>
    variables.find((variable) => variable.startsWith(`${name}=`))?.slice(name.length + 1);
  const tmux = read("TMUX")?.split(",").at(-2);
  return { token: read(tokenVariable), slot: read(slotVariable), tmux: tmux ? Number(tmux) : undefined };
}

const isHostProgram = (program: string): boolean => /^(tmux|herdr|screen|zellij)\b/i.test(program);

/** Each serves all of a user's programs, whichever of them needed it first. By program, what its command line holds. */
const sharedDaemons: readonly (readonly [program: RegExp, command: RegExp])[] = [
  [/^(ssh-agent|gpg-agent|dirmngr|keyboxd)$/, /./],
  [/^git/, /^(\S*\/)?git[ -]credential-cache--daemon /],
  [/^java$/, /\.(GradleDaemon|KotlinCompileDaemon)( |$)/],
  [/^sccache$/, /sccache(\.exe"?)?$/],
  [/^watchman$/, / --foreground /],
  [/^adb$/, / fork-server /],
];

export const isShared = (program: string, command: string): boolean =>
  isHostProgram(program) || sharedDaemons.some(([name, words]) => name.test(program) && words.test(command));
