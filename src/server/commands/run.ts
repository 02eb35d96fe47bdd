import type { Run } from "../../../actors/tower/ports.ts";
import type { towerCommands } from "../../protocol/commands/tower.ts";
import type { Paths } from "../../protocol/paths.ts";
import { CredentialPaths } from "../../tower/credential-paths.ts";
import { guardedPath } from "../../tower/file-guard.ts";
import { answerSearch } from "../../tower/search.ts";
import type { TowerServices } from "../../tower/services.ts";
import type { Caller, Handlers } from "../handler.ts";
import { callingAgent } from "./agent.ts";

/** What a run's pi asks as it works. */
export function runHandlers(
  { runs }: TowerServices,
  paths: Paths,
): Handlers<Pick<typeof towerCommands, "run.vet" | "run.search" | "run.turn">> {
  const credentialsOf = ({ context }: Run, { env }: Caller): Promise<CredentialPaths> =>
    CredentialPaths.of(context.cwd, paths, env.HOME);

  return {
    "run.vet": {
      async run({ input, caller, signal }) {
        const run = runs.acting(caller.actor);
        const vet = (path: string | null): Promise<void> => runs.vet(run, { ...input, path }, signal);
        await vet(await guardedPath(() => credentialsOf(run, caller), input.tool, input.input, vet));
        return null;
      },
    },
    "run.search": {
      async run({ input: { tool, input }, caller }) {
        const run = runs.acting(caller.actor);
        const credentials = await credentialsOf(run, caller);
        const root = (await guardedPath(async () => credentials, tool, input)) as string;
        const trackedOnly = runs.policyOf(run).seesOnlyTracked?.(run) ?? false;
        return answerSearch({ tool, root, input, trackedOnly, credentials });
      },
    },
    "run.turn": { run: ({ input, caller }) => ({ goOn: runs.turnEnded(callingAgent(caller).id, input.said) }) },
  };
}
