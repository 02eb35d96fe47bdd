import { readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { git } from "../git/git.ts";
import { look, pathIn, records } from "../reaper/ignored-files.ts";

/** A submodule and its git folder name each other by relative paths, which `git worktree repair` leaves as they are. */
export async function reconnectSubmodules(checkout: string): Promise<void> {
  const entries = records((await look(checkout, ["ls-files", "-z", "--stage"])).stdout);
  const places = entries.flatMap((entry) => (entry.startsWith("160000") ? join(checkout, pathIn(entry)) : []));
  if (places.length === 0) return;
  const outer = await git(checkout, ["rev-parse", "--absolute-git-dir"]);
  for (const place of places) {
    const link = await readFile(join(place, ".git"), "utf8").catch(() => "");
    const start = link.indexOf(`/${basename(outer)}/modules/`);
    if (start < 0) continue;
    const gitFolder = join(outer, "..", link.slice(start).trimEnd());
    await git(checkout, ["config", "--file", join(gitFolder, "config"), "core.worktree", place]);
    await writeFile(join(place, ".git"), `gitdir: ${gitFolder}\n`);
    await reconnectSubmodules(place);
  }
}
