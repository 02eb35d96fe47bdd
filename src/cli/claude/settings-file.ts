import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyEdits, type JSONPath, modify } from "jsonc-parser";
import { readJsonc } from "../../protocol/read-jsonc.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { replaceFile } from "../../protocol/replace-file.ts";
import { claudeFolder } from "./config-folder.ts";

export interface HookGroup {
  matcher?: string;
  hooks?: { type: string; command?: string; timeout?: number; asyncRewake?: boolean; statusMessage?: string }[];
}

export type Hooks = Record<string, HookGroup[]>;

export const projectSettings = ".claude/settings.local.json";

const mostBytes = 4 * 1024 * 1024;

const isOurs = (hook: { command?: unknown } | null): boolean =>
  typeof hook?.command === "string" && /(^|[\s/'])sb(\.cjs)?'? hook( --listen)?$/.test(hook.command);

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The command names this computer's paths, so a project gets it in the file that is not committed. */
export function settingsPath(project: boolean | undefined): string {
  if (!project) return join(claudeFolder(), "settings.json");
  let folder = process.cwd();
  while (!existsSync(join(folder, ".git")) && folder !== dirname(folder)) folder = dirname(folder);
  return join(existsSync(join(folder, ".git")) ? folder : process.cwd(), projectSettings);
}

function hooksIn(text: string, file: string): Hooks {
  const settings = readJsonc(Buffer.from(text), file);
  const { hooks = {} } = isObject(settings) ? settings : { hooks: null };
  if (isObject(hooks) && Object.values(hooks).every((groups) => Array.isArray(groups) && groups.every(isObject)))
    return hooks as Hooks;
  throw new Refusal(
    "bad-file",
    `${file} must be an object whose "hooks" holds a list for each event. It is unchanged.`,
  );
}

/** Where the first of our hooks is, or the widest part around it that holds nothing else. */
function firstOfOurs(hooks: Hooks): JSONPath | undefined {
  for (const [event, groups] of Object.entries(hooks)) {
    for (const [place, { hooks: list }] of groups.entries()) {
      const index = Array.isArray(list) ? list.findIndex(isOurs) : -1;
      if (index < 0) continue;
      if (list?.length !== 1) return ["hooks", event, place, "hooks", index];
      if (groups.length > 1) return ["hooks", event, place];
      return Object.keys(hooks).length > 1 ? ["hooks", event] : ["hooks"];
    }
  }
  return undefined;
}

/** Edits only our own entries, so that the rest stays as the user wrote it, comments included. */
function withHooks(before: string, file: string, wanted: Hooks): string {
  const indent = before.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  let text = before;
  const put = (path: JSONPath, value: unknown): void => {
    text = applyEdits(text, modify(text, path, value, { formattingOptions }));
  };
  for (let path = firstOfOurs(hooksIn(text, file)); path; path = firstOfOurs(hooksIn(text, file))) put(path, undefined);
  for (const [event, groups] of Object.entries(wanted)) for (const group of groups) put(["hooks", event, -1], group);
  const isSame =
    JSON.stringify(readJsonc(Buffer.from(text), file)) === JSON.stringify(readJsonc(Buffer.from(before), file));
  return isSame ? before : text;
}

/** Puts these hooks in the place of Straw Boss's present ones. Returns whether the file changed. */
export function replaceHooks(file: string, wanted: Hooks): boolean {
  const exists = existsSync(file);
  if (exists && statSync(file).size > mostBytes)
    throw new Refusal("bad-file", `${file} is over 4 MB. It is unchanged.`);
  const bytes = exists ? readFileSync(file) : Buffer.from("{}\n");
  const [, mark = "", before = ""] = bytes.toString().match(/^(\ufeff)?(.*)$/s) ?? [];
  if (!Buffer.from(mark + before).equals(bytes))
    throw new Refusal("bad-file", `${file} is not UTF-8. It is unchanged.`);
  const after = withHooks(before, file, wanted);
  if (after === before) return false;
  replaceFile(file, mark + after);
  return true;
}
