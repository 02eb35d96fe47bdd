import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { expandHome } from "../../protocol/paths.ts";
import { Refusal, reasonOf } from "../../protocol/refusal.ts";
import { isListening } from "../../protocol/start-server.ts";
import { besideDatabase, copyBesideDatabase, copyDatabase } from "../backup-files.ts";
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
  const present = [database, `${database}-wal`, `${database}-shm`, ...besideDatabase(paths)].filter((name) =>
    existsSync(join(paths.state, name)),
  );
  for (const name of present) renameSync(join(paths.state, name), join(replaced, name));
  for (const name of readdirSync(incoming)) renameSync(join(incoming, name), join(paths.state, name));
  rmSync(incoming, { recursive: true });
  print({ replaced }, `Restored. Start it with sb up. What was there before is in ${replaced}.`);
}
