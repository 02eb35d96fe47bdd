import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

type Session = ExtensionContext["sessionManager"];

/** For the entries that come next. */
const spareBytes = 256 * 1024;

/**
 * On a full disk pi can write half a line. It would append its next entry to that half, and on resuming lose both that
 * entry and all before it. This ends the half line, as pi does when it loads a file. False while the disk has no room.
 */
export function mendSession(path: string | undefined): boolean {
  let file: number | undefined;
  try {
    file = openSync(path ?? "", constants.O_RDWR | constants.O_APPEND);
    const [last, { size }] = [Buffer.from("\n"), fstatSync(file)];
    readSync(file, last, 0, 1, Math.max(0, size - 1));
    if (last.toString() !== "\n") writeSync(file, "\n");
    return true;
  } catch {
    // Without a file there is nothing to mend.
    return file === undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** For a session that pi has not saved yet. It never will while the file of a first write that failed is in the way. */
export function removeFailedWrite(session: Session): void {
  try {
    const [path, header] = [session.getSessionFile() ?? "", JSON.stringify(session.getHeader())];
    if (header.startsWith(readFileSync(path, "utf8").slice(0, header.length))) rmSync(path);
  } catch {
    // Nothing is in the way.
  }
}

/** pi saves a new session only once the model has answered, so to find out by a run would cost an answer each time. */
export function hasRoomFor(session: Session): boolean {
  const path = session.getSessionFile() ?? "";
  // Such as another pi's, which was given the same --session.
  if (existsSync(path)) return false;
  const probe = `${path}.room`;
  try {
    mkdirSync(dirname(probe), { recursive: true });
    writeFileSync(probe, Buffer.alloc(Buffer.byteLength(JSON.stringify(session.getEntries())) + spareBytes));
    return true;
  } catch {
    return false;
  } finally {
    rmSync(probe, { force: true });
  }
}
