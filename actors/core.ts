import type { Mail } from "./mail/mail.ts";
import type { Environments } from "./presence/environments.ts";
import type { Launcher, Processes } from "./presence/ports.ts";
import type { Presence } from "./presence/presence.ts";
import type { Runtime } from "./runtime/runtime.ts";

/** What every subject builds on. */
export interface Core {
  runtime: Runtime;
  presence: Presence;
  mail: Mail;
  environments: Environments;
  launcher: Launcher;
  processes: Processes;
}

/** A subject's part in the server's life. */
export interface Subject {
  /** Runs once the runtime has been restored and started. */
  start?(): void;
  /** A deliberate `sb stop`: interrupt what runs, so that it can resume. Resolves when that is recorded. */
  stop?(signal: AbortSignal): Promise<unknown>;
}
