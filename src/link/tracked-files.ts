import { stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { IsTracked } from "../../actors/link/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import { tryGit } from "../git/git.ts";
import type { SearchInput } from "../protocol/commands/link.ts";
import { type CredentialPaths, realPathOf } from "../tower/credential-paths.ts";

const searchMs = 10_000;
const usualLimits = { grep: 100, find: 1000, ls: 500 };
const most = { lines: 2000, context: 20, lineLength: 500, characters: 50_000, alternatives: 20 };

type Search = keyof typeof usualLimits;

const literal = (path: string): string => `:(literal)${path}`;
const within = (value: number | null | undefined, usual: number, top: number): number =>
  Math.min(Math.max(Math.trunc(value ?? usual), 0), top);

export const isTracked: IsTracked = async (folder, path) => {
  const { stdout } = await tryGit(folder, ["ls-files", "-z", "--full-name", "--", literal(path)]);
  return stdout.split("\0").some((file) => file && join(folder, file) === path);
};

/** As pi's tools read a glob: one without a slash fits at any depth. Git knows no braces. */
function pathspecsOf(glob: string): string[] {
  const [, before = glob, choices = "", after = ""] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  const globs = choices.split(",", most.alternatives).map((choice) => before + choice + after);
  return globs.map((one) => `:(glob)${one.includes("/") ? one.replace(/^\.?\//, "") : `**/${one}`}`);
}

async function gitOutput(folder: string, args: readonly string[]): Promise<string> {
  const { code, stdout, stderr } = await tryGit(folder, args, { signal: AbortSignal.timeout(searchMs) }).catch(() => {
    throw new Refusal("too-wide", "that search takes too long, or finds too much. Narrow it.");
  });
  if (code <= 1 || stderr.includes("not a git repository")) return stdout;
  throw new Refusal("bad-search", `git cannot search for that: ${stderr.trim().slice(0, 200)}`);
}

/** Each hit as its file, and the line to show. */
async function* hitsOf(
  tool: Search,
  folder: string,
  only: string[],
  input: SearchInput,
): AsyncGenerator<[string, string]> {
  if (tool === "grep") {
    const flags = [input.literal ? "-F" : "-P", `-C${within(input.context, 0, most.context)}`, `-m${most.lines}`];
    const plain = ["-z", "-n", "-I", "--no-color", "--no-column", "--no-full-name", "--no-recurse-submodules"];
    const paths = only.length === 0 && input.glob ? pathspecsOf(input.glob) : only;
    const args = [...plain, ...flags, ...(input.ignoreCase ? ["-i"] : []), "-e", input.pattern ?? "", "--", ...paths];
    const output = await gitOutput(folder, ["-c", "grep.fallbackToNoIndex=false", "grep", ...args]);
    for (const [, file = "", line, text = ""] of output.matchAll(/(?:--\n)?([^\0]+)\0(\d+)\0([^\n]*)\n/gy)) {
      yield [file, `${file}:${line}: ${text.slice(0, most.lineLength)}`];
    }
    return;
  }
  const paths = only.length === 0 && tool === "find" ? pathspecsOf(input.pattern || "*") : only;
  for (const file of (await gitOutput(folder, ["ls-files", "-z", "--", ...paths])).split("\0").slice(0, -1)) {
    yield [file, tool === "ls" ? file.replace(/\/.*/s, "/") : file];
  }
}

/**
 * Searches with git, which never opens an untracked file. Filtering another tool's result would not do:
 * which lines its limit cuts off tells what the hidden files hold. Here the limit counts only what is shown.
 */
export async function searchTracked(
  credentials: CredentialPaths,
  tool: Search,
  root: string,
  input: SearchInput,
): Promise<string> {
  const isFile = (await stat(root)).isFile();
  const folder = isFile ? dirname(root) : root;
  const limit = within(input.limit, usualLimits[tool], most.lines) || 1;
  const verdicts = new Map<string, boolean>();
  const lines = new Set<string>();
  let length = 0;
  for await (const [file, line] of hitsOf(tool, folder, isFile ? [literal(basename(root))] : [], input)) {
    if (lines.has(line)) continue;
    const path = join(folder, file);
    // A link, or a folder that has become one, may lead anywhere.
    if (!verdicts.has(path))
      verdicts.set(path, !file.startsWith("../") && !credentials.covers(path) && (await realPathOf(path)) === path);
    if (!verdicts.get(path)) continue;
    length += line.length;
    if (lines.size === limit || length > most.characters)
      return [...lines, "", "[There is more. Narrow the search.]"].join("\n");
    lines.add(line);
  }
  return [...lines].join("\n") || "Nothing found in tracked files";
}
