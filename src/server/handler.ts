import type * as z from "zod";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import type { Sender } from "../../machines/message.ts";
import type { Command, ItemOf, OutputOf, Role } from "../protocol/command.ts";

/** Who calls, as the server made out from the connection. */
export interface Caller {
  role: Role;
  /** The calling agent. For the boss, the session that a `/boss` line was typed in. */
  actor: Actor | null;
  sender: Sender;
  /** Null from the page, like the workspace. */
  cwd: string | null;
  workspace: string | null;
  /** Its host was too slow to name the workspace, so that is the one of its folder. */
  isWorkspaceGuessed?: boolean;
  pid: number | null;
  /** As the caller has it, host variables included. Children get `Environments`, never this. */
  env: Environment;
  door: "socket" | "page" | "phone";
}

export interface Call<Input, Item = never> {
  input: Input;
  caller: Caller;
  /** Aborts when the caller cancels or goes. */
  signal: AbortSignal;
  /** Sends one item of a stream, at once. Send only what is committed. */
  send(item: Item): void;
  /**
   * For a handler that has awaited: runs its changes as one transaction, and stores the result as the
   * request's receipt. What a handler does before its first await is a transaction already.
   */
  finish<Output>(work: () => Output): Output;
}

export interface Handler<Input = unknown, Output = unknown, Item = unknown> {
  /** Throw a `Refusal` to say no. The reply waits for the commit. */
  run(call: Call<Input, Item>): Output | Promise<Output>;
  /** The result in words, for the terminal and for models. */
  text?(output: Output, call: Call<Input, Item>): string;
  /** One item of a stream in words. */
  line?(item: Item): string;
}

export type HandlerOf<Declared extends Command> = Handler<
  z.output<Declared["input"]>,
  OutputOf<Declared>,
  ItemOf<Declared>
>;

/** The handlers of a subject's commands, less those that run only in the CLI. */
export type Handlers<Table extends Record<string, Command>, Local extends keyof Table = never> = {
  [Name in Exclude<keyof Table, Local> as Table[Name] extends { cli: { local: "only" } } ? never : Name]: HandlerOf<
    Table[Name]
  >;
};

/** Keeps a stream open until its caller cancels, then runs `stop`. */
export function untilCancelled(signal: AbortSignal, stop: () => void): Promise<null> {
  return new Promise((resolve) => {
    const end = (): void => {
      stop();
      resolve(null);
    };
    if (signal.aborted) end();
    else signal.addEventListener("abort", end);
  });
}
