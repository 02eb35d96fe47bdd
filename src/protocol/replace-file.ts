import {
  accessSync,
  chmodSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { isDanglingLink } from "./dangling-link.ts";
import { Refusal, reasonOf } from "./refusal.ts";

/** Writes one of the user's own files whole or not at all, and through a symbolic link, as dotfile managers make them. */
export function replaceFile(path: string, content: Uint8Array | string): void {
  const before = statSync(path, { throwIfNoEntry: false });
  if (isDanglingLink(path))
    throw new Refusal("bad-file", `${path} is a link to a file that does not exist. It is unchanged.`);
  if (before && !before.isFile()) throw new Refusal("bad-file", `${path} is no regular file. It is unchanged.`);
  const file = before ? realpathSync(path) : path;
  const draft = `${file}.${process.pid}.new`;
  mkdirSync(dirname(file), { recursive: true });
  try {
    // A rename would also replace a file that the user has made read-only.
    if (before) accessSync(file, constants.W_OK);
    writeFileSync(draft, content, { mode: 0o600 });
    if (before) chmodSync(draft, before.mode);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new Refusal("bad-file", `${file} cannot be written (${reasonOf(error)}). It is unchanged.`);
  }
}
