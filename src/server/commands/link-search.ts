import type { Teammates } from "../../../actors/link/teammates.ts";
import type { Runs } from "../../../actors/tower/runs.ts";
import { searchTracked } from "../../link/tracked-files.ts";
import type { linkCommands } from "../../protocol/commands/link.ts";
import type { Paths } from "../../protocol/paths.ts";
import { CredentialPaths } from "../../tower/credential-paths.ts";
import { guardedPath } from "../../tower/file-guard.ts";
import type { Handlers } from "../handler.ts";

export function linkSearchHandlers(
  runs: Runs,
  teammates: Teammates,
  paths: Paths,
): Handlers<Pick<typeof linkCommands, "link.search">> {
  return {
    "link.search": {
      async run({ input: { tool, input }, caller }) {
        const { kind, subject, cwd } = runs.acting(caller.actor).context;
        if (kind !== "ally" || teammates.trustOf(subject ?? "") === "dispatch") return null;
        const credentials = await CredentialPaths.of(cwd, paths, caller.env.HOME);
        const root = await guardedPath(async () => credentials, tool, { path: input.path ?? "." });
        return searchTracked(credentials, tool, root ?? cwd, input);
      },
    },
  };
}
