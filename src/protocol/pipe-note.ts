/**
 * A named pipe has no folder to guard it: any user can list the names, and take one that is free. So each server
 * makes up a name and a key, and notes them in the private state folder. Each end then proves that it has read
 * the note. Whoever takes over a dead server's name learns nothing, since the key dies with the server too.
 */
import { readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

export interface PipeNote {
  pipe: string;
  key: string;
  /** A copy of the state folder must not lead to the original's server. */
  folder: string;
}

export const pipeNoteName = "sb.pipe";
export const challengeHeader = "sb-challenge";
export const proofHeader = "sb-proof";

export const isPipeNote = (socketPath: string): boolean => socketPath.endsWith(pipeNoteName);

/** Not imported, since loading it would slow each start on the systems that have no pipes. */
const crypto = (): typeof import("node:crypto") => process.getBuiltinModule("node:crypto");
const folderOf = (notePath: string): string => realpathSync.native(dirname(notePath));

export const unguessable = (): string => crypto().randomBytes(16).toString("hex");

export const newPipeNote = (notePath: string, pipes: string): PipeNote => ({
  pipe: `${pipes}straw-boss-${unguessable()}`,
  key: unguessable(),
  folder: folderOf(notePath),
});

export const writePipeNote = (notePath: string, note: PipeNote): void =>
  writeFileSync(notePath, JSON.stringify(note), { mode: 0o600 });

/** Null where no server of this folder has written one. */
export function readPipeNote(notePath: string): PipeNote | null {
  try {
    const note = JSON.parse(readFileSync(notePath, "utf8")) as PipeNote;
    return note.folder === folderOf(notePath) ? note : null;
  } catch {
    return null;
  }
}

/** Each end has its own, so that one which is sent back proves nothing. */
export const proofOf = (end: "client" | "server", { key }: PipeNote, challenge: string): string =>
  crypto().createHmac("sha256", key).update(`${end} ${challenge}`).digest("hex");
