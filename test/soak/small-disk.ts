import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, rmSync, statfsSync } from "node:fs";
import { join } from "node:path";

/** A tmpfs. The soak's holds both homes, the repositories, pi's session files and the relay's data. */
export class SmallDisk {
  #topUp;

  constructor(folder, megabytes = 256) {
    this.folder = folder;
    this.ballast = join(folder, "ballast");
    mkdirSync(folder, { recursive: true });
    execFileSync("mount", ["-t", "tmpfs", "-o", `size=${megabytes}m`, "soak", folder]);
  }

  /** Also takes whatever is freed meanwhile. */
  fill() {
    const takeAll = () => {
      const { bavail, bsize } = statfsSync(this.folder);
      try {
        appendFileSync(this.ballast, Buffer.alloc(bavail * bsize));
      } catch (error) {
        if (error.code !== "ENOSPC") throw error;
      }
    };
    takeAll();
    this.#topUp = setInterval(takeAll, 100);
  }

  free() {
    clearInterval(this.#topUp);
    rmSync(this.ballast, { force: true });
  }
}
