import { randomUUID } from "node:crypto";
import { Refusal } from "../../machines/refusal.ts";
import { type GitOutcome, tryGit } from "../git/git.ts";
import type { SearchInput } from "../protocol/commands/tower.ts";

const searchMs = 10_000;
const mostAlternatives = 20;
/** A folder that only looks like a repository must not get its own settings run. */
const cautious = ["-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"];
const plainGrep = ["grep", "--no-index", "-z", "--no-color", "--no-column", "--no-full-name"];

export const literal = (path: string): string => `:(literal)${path}`;

/** As pi's tools read a glob: one without a slash fits at any depth. Git knows no braces. */
export function pathspecsOf(glob: string): string[] {
  const [, before = glob, choices = "", after = ""] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  const globs = choices.split(",", mostAlternatives).map((choice) => before + choice + after);
  return globs.map((one) => `:(glob)${one.includes("/") ? one.replace(/^\.?\//, "") : `**/${one}`}`);
}

function outputOf({ code, stdout, stderr }: GitOutcome): string {
  if (code <= 1) return stdout;
  throw new Refusal("bad-search", `git cannot search for that: ${stderr.trim().slice(0, 200)}`);
}

const namesIn = (outcome: GitOutcome): string[] => outputOf(outcome).split("\0").slice(0, -1);

/** The git calls of one search, in a repository or outside any. They share one deadline. */
export class SearchGit {
  readonly #folder: string;
  readonly #signal = AbortSignal.timeout(searchMs);

  constructor(folder: string) {
    this.#folder = folder;
  }

  async tracked(pathspecs: readonly string[]): Promise<string[]> {
    const outcome = await this.#run(["ls-files", "-z", "--deduplicate", "--", ...pathspecs]);
    return outcome.stderr.includes("not a git repository") ? [] : namesIn(outcome);
  }

  /** Ignored files count only where the folder itself is ignored. */
  async unignored(pathspecs: readonly string[]): Promise<string[]> {
    const { code } = await this.#run(["check-ignore", "-q", "."]);
    const [isIgnored, isInRepository] = [code === 0, code === 1];
    // Outside a repository git lists files only as those that lack some text.
    const list = isInRepository
      ? ["ls-files", "-z", "--deduplicate", "--cached", "--others"]
      : [...plainGrep, "-L", "-F", "-e", randomUUID()];
    return namesIn(await this.#run([...list, ...(isIgnored ? [] : ["--exclude-standard"]), "--", ...pathspecs])).sort();
  }

  /** Opens these files and no others. */
  async *matches(
    files: readonly string[],
    { pattern, ignoreCase, literal: isLiteral }: SearchInput,
    { context, most }: { context: number; most: number },
  ): AsyncGenerator<{ file: string; line: string; text: string }> {
    if (files.length === 0) return;
    const flags = ["-n", "-I", `-C${context}`, `-m${most}`, ...(ignoreCase ? ["-i"] : [])];
    const grep = (syntax: string): Promise<GitOutcome> =>
      this.#run([...plainGrep, ...flags, syntax, "-e", pattern ?? "", "--", ...files.map(literal)]);
    const first = await grep(isLiteral ? "-F" : "-P");
    const output = outputOf(first.stderr.includes("USE_LIBPCRE") ? await grep("-E") : first);
    for (const [, file = "", line = "", text = ""] of output.matchAll(/(?:--\n)?([^\0]+)\0(\d+)\0([^\n]*)\n/gy))
      yield { file, line, text };
  }

  async #run(args: readonly string[]): Promise<GitOutcome> {
    try {
      return await tryGit(this.#folder, [...cautious, ...args], { signal: this.#signal });
    } catch {
      throw new Refusal("too-wide", "that search takes too long, or finds too much. Narrow it.");
    }
  }
}
