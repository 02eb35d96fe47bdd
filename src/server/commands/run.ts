import type { Run } from "../../../actors/tower/ports.ts";
import type { towerCommands } from "../../protocol/commands/tower.ts";
import type { Paths } from "../../protocol/paths.ts";
import { CredentialPaths } from "../../tower/credential-paths.ts";
import { guardedPath, sifted } from "../../tower/file-guard.ts";
import type { TowerServices } from "../../tower/services.ts";
import type { Caller, Handlers } from "../handler.ts";
import { callingAgent } from "./agent.ts";

/** What a run's pi asks as it works. */
export function runHandlers(
  { runs }: TowerServices,
  paths: Paths,
): Handlers<Pick<typeof towerCommands, "run.vet" | "run.sift" | "run.turn">> {
  const credentialsOf = ({ context }: Run, { env }: Caller): Promise<CredentialPaths> =>
    CredentialPaths.of(context.cwd, paths, env.HOME);

  return {
    "run.vet": {
      async run({ input, caller, signal }) {
        const run = runs.acting(caller.actor);
        const path = await guardedPath(() => credentialsOf(run, caller), input.tool, input.input);
        await runs.vet(run, { ...input, path }, signal);
        return null;
      },
    },
    "run.sift": {
      async run({ input, caller }) {
        const run = runs.acting(caller.actor);
        return sifted(await credentialsOf(run, caller), input);
      },
    },
    "run.turn": { run: ({ input, caller }) => ({ goOn: runs.turnEnded(callingAgent(caller).id, input.said) }) },
  };
}
