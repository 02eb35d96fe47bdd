import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expandHome } from "../../protocol/paths.ts";
import { Refusal, reasonOf } from "../../protocol/refusal.ts";
import { isInside } from "../../protocol/stays-out.ts";
import { copyBesideDatabase, copyDatabase } from "../backup-files.ts";
import type { LocalCall } from "../local-command.ts";

export default async function backup({ input, paths, print }: LocalCall<{ folder: string }>): Promise<undefined> {
  const folder = resolve(expandHome(input.folder));
  if (!statSync(paths.database, { throwIfNoEntry: false })?.size)
    throw new Refusal("no-net", `there is no net in ${paths.state} yet.`);
  if (isInside(paths.state, folder))
    throw new Refusal("inside-state", `${folder} is inside the state folder. Name one elsewhere.`);
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
    throw new Refusal("not-empty", `${folder} is not empty, or is no folder. Name a new folder.`);
  // The database gets its name last, so that a backup that was cut short is never restored.
  const database = join(folder, basename(paths.database));
  const unfinished = `${database}.part`;
  try {
    mkdirSync(folder, { recursive: true });
    chmodSync(folder, 0o700);
    // The database first: a message that it calls delivered is then in the session file that is copied after it.
    copyDatabase(paths.database, unfinished);
    chmodSync(unfinished, 0o600);
    copyBesideDatabase(paths, paths.state, folder);
    renameSync(unfinished, database);
  } catch (error) {
    throw new Refusal("backup-failed", `${folder} holds no whole backup (${reasonOf(error)}).`);
  }
  print({ folder }, `Backed up to ${folder}. It holds the net's keys, so keep it private.`);
}
