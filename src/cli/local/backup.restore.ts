import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expandHome } from "../../protocol/paths.ts";
import { Refusal, reasonOf } from "../../protocol/refusal.ts";
import { isListening, startCommand } from "../../protocol/start-server.ts";
import { copyBesideDatabase, copyDatabase, restoreFiles } from "../backup-files.ts";
import type { LocalCall } from "../local-command.ts";

export default async function restore({ input, paths, print }: LocalCall<{ folder: string }>): Promise<undefined> {
  const folder = resolve(expandHome(input.folder));
  const database = basename(paths.database);
  if (!existsSync(join(folder, database)))
    throw new Refusal("no-backup", `${folder} holds no ${database}, so it is no backup.`);
  // Without the marker any pi could start a server in the middle of this.
  if (!existsSync(paths.stopped) || (await isListening(paths.socket)))
    throw new Refusal("running", "run sb stop first.");

  // Everything is copied before anything is replaced, so a failure leaves the net as it was.
  const incoming = mkdtempSync(join(paths.state, "incoming-"));
  try {
    copyDatabase(join(folder, database), join(incoming, database));
    chmodSync(join(incoming, database), 0o600);
    copyBesideDatabase(paths, folder, incoming);
  } catch (error) {
    rmSync(incoming, { recursive: true });
    throw new Refusal("bad-backup", `${folder} cannot be restored (${reasonOf(error)}). Nothing was changed.`);
  }
  const replaced = join(paths.state, `replaced-${new Date().toISOString().replaceAll(":", "-")}`);
  mkdirSync(replaced, { mode: 0o700 });
  restoreFiles(paths, incoming, replaced);
  const names = [database, `${database}-wal`, `${database}-shm`, basename(paths.config)];
  const move = (from: string, to: string): void => {
    for (const name of names) if (existsSync(join(from, name))) renameSync(join(from, name), join(to, name));
  };
  move(paths.state, replaced);
  move(incoming, paths.state);
  rmSync(incoming, { recursive: true });
  print({ replaced }, `Restored. Start it with ${startCommand(paths)}. What it replaced is in ${replaced}.`);
}
