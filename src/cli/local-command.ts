import type { Paths } from "../protocol/paths.ts";
import type { Session } from "../protocol/with-server.ts";

/** What `sb` hands to a command that runs in its own process. */
export interface LocalCall<Input = Record<string, unknown>> {
  /** As typed: no server has validated it. */
  input: Input;
  json: boolean;
  paths: Paths;
  /** The folder of the built package. */
  dist: string;
  /** Prints the value with `--json`, else the words. */
  print(value: unknown, text: string): void;
  withServer<Result>(work: (session: Session) => Promise<Result>, options?: { waits?: boolean }): Promise<Result>;
}

/** The default export of each file in `local/`. It may return an exit code. */
export type LocalCommand = (call: LocalCall<never>) => Promise<number | undefined>;
