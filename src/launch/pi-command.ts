import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Launch } from "../../actors/presence/ports.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import { launchVariable } from "../protocol/environment.ts";
import type { Paths } from "../protocol/paths.ts";
import type { Tokens } from "../server/tokens.ts";

/** The argv and environment that start a pi for an actor, wherever it is then run. */
export class PiCommand {
  readonly #known: Collection<string[]>;
  readonly #tokens: Tokens;
  readonly #paths: Paths;
  readonly #extension: string;

  constructor(known: Collection<string[]>, { tokens, paths, dist }: { tokens: Tokens; paths: Paths; dist: string }) {
    this.#known = known;
    this.#tokens = tokens;
    this.#paths = paths;
    this.#extension = join(dist, "extension.js");
  }

  /** Children run the pi that the user runs, which need not be on any PATH. */
  remember(command: string[]): void {
    if (this.#known.get("latest")?.join("\0") !== command.join("\0")) this.#known.put("latest", command);
  }

  program(): string[] {
    const known = this.#known.get("latest");
    return known?.every((file) => existsSync(file)) ? known : ["pi"];
  }

  of({ actor, run, transcript, model, trusted, environment, args = [] }: Launch): {
    argv: string[];
    env: Record<string, string>;
  } {
    const argv = [...this.program(), "--extension", this.#extension, "--session", transcript, ...args];
    if (model) argv.push("--model", model);
    if (trusted !== null) argv.push(trusted ? "--approve" : "--no-approve");
    const launch = `${run}:${this.#tokens.issue(actor)}`;
    return { argv, env: { ...environment, PI_CODING_AGENT_DIR: this.#paths.agent, [launchVariable]: launch } };
  }
}
