import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import type { Role } from "../../actors/subagent/ports.ts";
import { reasonOf } from "../../machines/refusal.ts";
import { describeIssues } from "../protocol/fields.ts";
import type { Paths } from "../protocol/paths.ts";
import { thinkingLevels } from "./choose-model.ts";

const roleFileBytes = 256 * 1024;
/** The YAML parser needs about 500 bytes for each character, and compares each key with all before it. */
const frontMatterLength = 16 * 1024;

/** Other keys belong to other packages that read the same files. */
const frontMatter = z.object({
  name: z.string().trim().nullish(),
  description: z.string().nullish(),
  model: z.string().trim().nullish(),
  thinking: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum([...thinkingLevels, ""]))
    .nullish(),
  // An empty value says nothing, and `[]` says none.
  tools: z.union([z.array(z.string()), z.string().transform((list) => list.match(/[^\s,]+/g))]).nullish(),
});

/** A file that cannot be read still hides the roles of that name below it: the user meant theirs. */
export type RoleEntry = Role | { name: string; problem: string };

/** To YAML, `#ff0000` or `#12` in a line of prose begins a comment. */
const withHashesKept = (head: string): string =>
  head.replace(/^description:[ \t]+([^"'|>\s].*)$(?!\n[ \t]+[^#\s])/m, (line, prose: string) =>
    /(^|\s)#\S/.test(prose) ? `description: ${JSON.stringify(prose.trimEnd())}` : line,
  );

async function readRole(path: string): Promise<Role> {
  const file = await stat(path);
  if (!file.isFile() || file.size > roleFileBytes) throw new Error("it must be a regular file of at most 256 KB");
  // Copied from a terminal, a key in colour would pass for another package's.
  const text = stripVTControlCharacters(new TextDecoder("utf-8", { fatal: true }).decode(await readFile(path)))
    .replaceAll(/\r\n?/g, "\n")
    .trim();
  const [, head = "", body = text] = text.match(/^---[ \t]*\n(.*?)(?<=\n)---[ \t]*(?:\n|$)(.*)/s) ?? [];
  if (body === text && text.startsWith("---")) throw new Error("its front matter has no closing ---");
  if (head.length > frontMatterLength) throw new Error("its front matter is over 16 KB");
  // Loaded only now, to spare the memory of a server that has read no role.
  const { parse } = await import("yaml");
  const parsed = frontMatter.safeParse(parse(withHashesKept(head), { schema: "failsafe", logLevel: "error" }) ?? {});
  if (!parsed.success) throw new Error(describeIssues(parsed.error));
  const { name, description, model, thinking, tools } = parsed.data;
  return {
    name: name || basename(path, ".md"),
    description: description ?? "",
    prompt: body.trim(),
    model: model || null,
    thinking: thinking || null,
    tools: tools ?? null,
  };
}

/** The user's own roles, then the bundled ones. */
export const sharedRoleFolders = ({ agent }: Paths, dist: string): string[] => [
  join(agent, "agents"),
  join(dist, "..", "roles"),
];

/** The roles in these folders by lower-case name. An earlier folder goes before a later one. */
export async function readRoles(folders: readonly string[]): Promise<Map<string, RoleEntry>> {
  const listed = await Promise.all(
    folders.map(async (folder) => (await readdir(folder).catch(() => [])).sort().map((file) => join(folder, file))),
  );
  const entries = await Promise.all(
    listed
      .flat()
      .filter((path) => path.endsWith(".md"))
      .map((path) =>
        readRole(path).catch((error: unknown) => ({
          name: basename(path, ".md"),
          problem: `the role file ${path} cannot be used: ${reasonOf(error).split("\n")[0]}`,
        })),
      ),
  );
  return new Map(entries.reverse().map((entry) => [entry.name.toLowerCase(), entry]));
}
