import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Resource } from "../../machines/claims/resource.ts";
import { Refusal } from "../../machines/refusal.ts";
import { locateRepository } from "../git/locate-repository.ts";
import { expandHome } from "../protocol/paths.ts";

export interface LocatedFile {
  /** With links followed. */
  file: string;
  /** The same file in its project's main checkout. */
  resource: Resource;
  inRepository: boolean;
}

/** Also for a file that does not exist yet. */
function realPath(path: string): Promise<string> {
  return realpath(path).catch(async () =>
    dirname(path) === path ? path : join(await realPath(dirname(path)), basename(path)),
  );
}

export async function locateFile(path: string, cwd: string): Promise<LocatedFile> {
  const file = await realPath(resolve(cwd, expandHome(path)));
  const repository = await locateRepository(file);
  const resource = repository ? join(repository.main, relative(repository.checkout, file)) : file;
  return { file, resource, inRepository: repository !== null };
}

/** A pattern claims the folder before its first wildcard or `{a,b}`. Square brackets are common in real names. */
function folderBeforePattern(word: string): string {
  const start = word.search(/[*?]|\{[^{},]*,/);
  return start < 0 ? word : word.slice(0, word.lastIndexOf("/", start) + 1);
}

export async function resolveResource(word: string, cwd: string): Promise<Resource> {
  const port = /^(?:port[: ]\s*(.*)|:?(\d+))$/i.exec(word);
  if (port) {
    const number = Number(port[1] ?? port[2]);
    if (Number.isInteger(number) && number >= 1 && number <= 65_535) return `port:${number}`;
    throw new Refusal("usage", `${word} is no port: use port:1 to port:65535, or ./${word} for a file.`);
  }
  const lock = /^lock:\s*(.*)$/i.exec(word)?.[1];
  if (lock === "") throw new Refusal("usage", "a lock needs a name, as in lock:staging.");
  if (lock) return `lock:${lock.toLowerCase()}`;
  return (await locateFile(folderBeforePattern(word), cwd)).resource;
}

const exists = (path: string): Promise<boolean> => stat(path).then(Boolean, () => false);
const wordsRead = 400;

/** What a sentence names that code can check: ports, `lock:` names, and paths that exist or whose folder does. */
export async function resourcesIn(text: string, cwd: string): Promise<Resource[]> {
  const spelt = text.replaceAll(/\b(?:port |localhost:|127\.0\.0\.1:)(?=\d)/gi, " port:");
  const words = new Set(
    spelt.split(/[\s"'`,;()<>]+/, wordsRead).map((word) => word.slice(0, 500).replace(/[.:!?]+$/, "")),
  );
  async function named(word: string): Promise<Resource[]> {
    const path = resolve(cwd, expandHome(word));
    const isPath = async (): Promise<boolean> =>
      /\w/.test(word) &&
      /[./]/.test(word) &&
      ((await exists(path)) || (word.includes("/") && (await exists(dirname(path)))));
    if (!/^(port|lock):/i.test(word) && !(await isPath())) return [];
    return resolveResource(word, cwd).then(
      (resource) => [resource],
      () => [],
    );
  }
  return [...new Set((await Promise.all([...words].map(named))).flat())];
}
