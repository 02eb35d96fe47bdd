import type * as z from "zod";
import type { Position } from "../../machines/chart.ts";

/** An `outsider` is a check, or an agent that has ended or left. */
export type Role = Position | "boss" | "outsider";

export const anyone: readonly Role[] = ["boss", "member", "main", "subagent", "tower", "head", "outsider"];
export const bossOnly = { callers: ["boss"] } as const;
export const sessions = ["member", "main"] as const;

export interface CliDoor {
  /** What follows `sb`, such as `actor log`. */
  words: string;
  /** Input fields given by position. `name...` takes the remaining words: as one text, or as a list if it is one. */
  positional?: readonly string[];
  /** One-letter flags, by field. */
  short?: Readonly<Record<string, string>>;
  /**
   * Runs `src/cli/local/<command name>.ts` in the caller's process: `only` there, with no handler in the server;
   * `always`, around its handler; or on a `terminal`, when neither `--json` nor a text is given.
   */
  local?: "only" | "always" | "terminal";
  /** Needs a terminal of its own, so `/boss` does not offer it. */
  ownTerminal?: boolean;
}

export interface ToolDoor {
  name: string;
  /** Part of every prompt, so every word costs. */
  description: string;
  /** The positions that see it. By default, all that may call it. */
  positions?: readonly Position[];
  /** Input fields that the model does not see. */
  hidden?: readonly string[];
  /** Ends the run without another model request. */
  ends?: boolean;
  /** Calls after it in the same message wait for it. */
  sequential?: boolean;
}

/** A command, declared once. Tools, `/boss`, `sb` and the page are doors onto it. */
export interface Command<Input extends z.ZodType = z.ZodType, Output = unknown, Item = unknown> {
  help: string;
  input: Input;
  callers: readonly Role[];
  output: Carries<Output>;
  /** Sends items until it ends or is cancelled. */
  stream?: Carries<Item>;
  /** Running it twice does no harm, so no receipt is stored for it. */
  repeatable?: boolean;
  /** May take long by design, so callers set no deadline. */
  waits?: boolean;
  cli?: CliDoor;
  tool?: ToolDoor;
}

/** Holds a type and no value. */
export interface Carries<Value> {
  readonly type?: Value;
}

export const returns = <Value>(): Carries<Value> => ({});

export type CommandTable = Readonly<Record<string, Command>>;
export type OutputOf<Declared> = Declared extends { output: Carries<infer Output> } ? Output : never;
export type ItemOf<Declared> = Declared extends { stream: Carries<infer Item> } ? Item : never;
