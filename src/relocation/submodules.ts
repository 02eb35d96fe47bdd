import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { git } from "../git/git.ts";
import { look, records } from "../reaper/ignored-files.ts";

/** A submodule and its git folder name each other by relative paths, which `git worktree repair` leaves as they are. */
export async function reconnectSubmodules(checkout: string): Promise<void> {
  const entries = records((await look(checkout, ["ls-files", "-z", "--stage"])).stdout);
  for (const entry of entries.filter((line) => line.startsWith("160000"))) {
    const place = join(checkout, entry.slice(entry.indexOf("\t") + 1));
    const link = await readFile(join(place, ".git"), "utf8").catch(() => "");
    if (!link) continue;
    const outer = await git(checkout, ["rev-parse", "--absolute-git-dir"]);
    const start = link.indexOf(`/${basename(outer)}/modules/`);
    if (start < 0) continue;
    const gitFolder = join(outer, "..", link.slice(start).trimEnd());
    await git(checkout, ["config", "--file", join(gitFolder, "config"), "core.worktree", place]);
    await writeFile(join(place, ".git"), `gitdir: ${gitFolder}\n`);
    await reconnectSubmodules(place);
  }
}
