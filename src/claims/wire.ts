import { basename, dirname } from "node:path";
import { Board } from "../../actors/claims/board.ts";
import { Claims } from "../../actors/claims/claims.ts";
import { Edits } from "../../actors/claims/edits.ts";
import { shortForm } from "../../machines/claims/resource.ts";
import { tryGit } from "../git/git.ts";
import { callingAgent } from "../server/commands/agent.ts";
import { boardHandlers } from "../server/commands/board.ts";
import { claimsHandlers, cwdOf, holderOf } from "../server/commands/claims.ts";
import type { Caller } from "../server/handler.ts";
import type { Net } from "../server/net.ts";
import { locateFile, resourcesIn } from "./resolve-resource.ts";

export interface ClaimsParts {
  claims: Claims;
  board: Board;
  /** What a `shared` call names that code can check, and whose claims that touches. */
  checkShared(message: string, caller: Caller): Promise<{ named: string[]; clashes: string[] }>;
  /** Call before an agent writes a file. */
  writing(caller: Caller, path: string): Promise<void>;
}

async function isUncommitted(file: string): Promise<boolean> {
  const status = ["--literal-pathspecs", "status", "--porcelain", "--untracked-files=all", "--", basename(file)];
  return (await tryGit(dirname(file), status)).stdout !== "";
}

export function wireClaims({ core, config, dispatcher }: Net): ClaimsParts {
  const claims = new Claims(core);
  const edits = new Edits(core, claims);
  const board = new Board(core.runtime, {
    staleMs: config.board.staleMinutes * 60_000,
    keepStaleMs: config.board.keepStaleMinutes * 60_000,
    keepEndedMs: config.board.keepEndedMinutes * 60_000,
  });

  async function writing(caller: Caller, path: string): Promise<void> {
    const writer = callingAgent(caller);
    const { file, resource, inRepository } = await locateFile(path, cwdOf(caller));
    // Git is asked only when somebody else has been here.
    const isShared = inRepository && edits.otherWriters(file, writer.id).length > 0;
    const uncommitted = isShared && (await isUncommitted(file));
    core.runtime.transaction.atomically(() => edits.record(writer, { file, resource, uncommitted }));
  }

  async function checkShared(message: string, caller: Caller): ReturnType<ClaimsParts["checkShared"]> {
    const resources = await resourcesIn(message, cwdOf(caller));
    return {
      named: resources.map((resource) => shortForm(resource, caller.workspace)),
      clashes: claims.clashes(holderOf(caller), resources, caller.workspace),
    };
  }

  dispatcher.handle({ ...claimsHandlers(core.runtime, claims, writing), ...boardHandlers(core.runtime, board) });
  return { claims, board, checkShared, writing };
}
