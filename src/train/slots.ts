import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, realpath, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import { Turns } from "../../actors/fleet/turns.ts";
import type { Site } from "../../actors/train/ports.ts";
import { git } from "../git/git.ts";
import { locateRepository } from "../git/locate-repository.ts";
import { requireOwnFiles } from "../git/own-files.ts";
import { foundAt } from "./file-changes.ts";
import { commonFolderOf } from "./obstacles.ts";

const logsKept = 500;
const gitMs = 30 * 60_000;
const attributeFiles = ":(glob)**/.gitattributes";
const removedPaths = ["diff-tree", "-r", "-t", "-z", "--name-only", "--diff-filter=D"];

/** The user's hooks, sparse patterns and file monitor are for the user's checkouts. */
const plainly = [
  "core.hooksPath=/dev/null",
  "core.sparseCheckout=false",
  "core.fsmonitor=false",
  "submodule.recurse=false",
];
/** Not `--init`, which would write a car's URLs into the user's config. A local URL can do no more than the check. */
const withSubmodules = ["submodule.active=.", "protocol.file.allow=always"];

const configured = (settings: readonly string[]): string[] => settings.flatMap((setting) => ["-c", setting]);
const cleaning = ({ rules }: Site): string[] => [
  "clean",
  "-ffdxq",
  ...rules.caches.map((cache) => `--exclude=${cache}`),
];

/** Present while a slot's caches match its lock files. */
export const stampOf = (folder: string): string => `${folder}.setup`;

/** The worktrees that trains work in, and their logs. They are kept warm between trains, outside the user's checkout. */
export class Slots {
  readonly folder: string;
  readonly #turns = new Turns();

  constructor(folder: string) {
    this.folder = folder;
  }

  logPath(repository: string, name: string): string {
    return join(this.#home(repository), "logs", `${name}.log`);
  }

  /** Gives `work` a slot's folder once nothing else uses it. */
  use<Result>(
    { repository }: Site,
    slot: number | "deploy",
    work: (folder: string) => Promise<Result>,
  ): Promise<Result> {
    const folder = join(this.#home(repository), `slot-${slot}`);
    return this.#turns.take(folder, () => work(folder));
  }

  /** Leaves the commit's files and the caches, and nothing else. A slot that a check has wrecked is made anew. */
  async checkOut(site: Site, folder: string, commit: string): Promise<void> {
    const reset = async (): Promise<void> => {
      const [otherAttributes, removed] = await Promise.all([
        this.#git(site, folder, ["diff-tree", "-r", "--name-only", "HEAD", commit, "--", attributeFiles]),
        site.rules.caches.length > 0 ? this.#git(site, folder, [...removedPaths, "HEAD", commit]) : "",
        requireOwnFiles(folder, { env: site.env }),
      ]);
      // Line endings and filters apply only to the files that git writes, and without an index it writes all.
      if (otherAttributes) {
        await this.#git(site, folder, ["rm", "--quiet", "--force", "--ignore-unmatch", "--", attributeFiles]);
        await this.#git(site, folder, ["read-tree", "--empty"]);
      }
      await this.#git(site, folder, ["checkout", "--quiet", "--force", "--detach", commit]);
      await this.#git(site, folder, cleaning(site));
      await this.#clearRemoved(site, folder, removed.split("\0").filter(Boolean));
    };
    const isReset =
      (await this.#isWorktree(site, folder)) &&
      (await reset().then(
        () => true,
        () => false,
      ));
    if (isReset) return;
    await this.#makeAnew(site, folder, commit);
    await reset();
  }

  async followSubmodules(site: Site, folder: string, commit: string): Promise<void> {
    if (!existsSync(join(folder, ".gitmodules"))) return;
    const submodule = [...configured(withSubmodules), "submodule", "--quiet"];
    const follow = async (): Promise<void> => {
      await this.#git(site, folder, [...submodule, "update", "--checkout", "--force", "--recursive"]);
      await this.#git(site, folder, [...submodule, "foreach", "--recursive", "git", ...cleaning(site)]);
    };
    // An earlier clone keeps its URL, which this commit may have changed.
    await follow().catch(async () => {
      await rm(join(folder, ".git"), { force: true });
      await this.checkOut(site, folder, commit);
      await follow();
    });
  }

  async removeOldLogs(repository: string): Promise<void> {
    const folder = dirname(this.logPath(repository, "any"));
    const paths = (await readdir(folder).catch(() => [])).map((name) => join(folder, name));
    if (paths.length <= logsKept) return;
    const logs = await Promise.all(paths.map(async (path) => ({ path, at: (await stat(path)).mtimeMs })));
    for (const { path } of logs.sort((a, b) => b.at - a.at).slice(logsKept)) await rm(path, { force: true });
  }

  #home(repository: string): string {
    return join(
      this.folder,
      `${basename(repository).replaceAll(/[^\w.-]+/g, "-")}-${hash("sha256", repository).slice(0, 8)}`,
    );
  }

  #git({ env }: Site, folder: string, args: readonly string[]): Promise<string> {
    return git(folder, [...configured(plainly), ...args], { env, signal: AbortSignal.timeout(gitMs) });
  }

  /** A cache would keep a folder that the commit has removed, and a check could pass by that. */
  async #clearRemoved(site: Site, folder: string, removed: readonly string[]): Promise<void> {
    const found = await foundAt(folder, removed);
    const left = removed.filter((_, index) => found[index]?.isDirectory());
    if (left.length === 0) return;
    await rm(stampOf(folder), { force: true });
    await this.#git(site, folder, ["--literal-pathspecs", "clean", "-ffdxq", "--", ...left]);
  }

  /** Without its `.git` file, a forced checkout here would act on whatever repository lies above. */
  async #isWorktree({ repository }: Site, folder: string): Promise<boolean> {
    const found = await locateRepository(folder);
    if (found?.checkout !== folder) return false;
    return found.main === repository || found.main === (await realpath(await commonFolderOf(repository)));
  }

  #makeAnew(site: Site, folder: string, commit: string): Promise<void> {
    return this.#turns.take(site.repository, async () => {
      await rm(stampOf(folder), { force: true });
      if (existsSync(folder))
        await promisify(execFile)("chmod", ["-R", "u+rwX", folder], { windowsHide: true }).catch(() => {});
      await rm(folder, { recursive: true, force: true });
      await mkdir(dirname(folder), { recursive: true });
      const add = ["worktree", "add", "--quiet", "--force", "--force", "--no-checkout", "--detach", folder, commit];
      await this.#git(site, site.repository, add);
    });
  }
}
