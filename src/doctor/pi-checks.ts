import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { reasonOf } from "../../machines/refusal.ts";
import type { Paths } from "../protocol/paths.ts";
import { expandHome } from "../protocol/paths.ts";
import { readJsonc } from "../protocol/read-jsonc.ts";
import { shellQuote } from "../protocol/shell-quote.ts";
import { chooseModel } from "../subagent/choose-model.ts";
import { ok, outputOf, problem, type Verdict, versionVerdict, warning } from "./finding.ts";

interface PiSettings {
  packages?: (string | { source?: string })[];
  extensions?: string[];
  defaultProvider?: string;
  defaultModel?: string;
}

/** A Straw Boss in pi's settings. One that pi fetches itself names no folder. */
interface Copy {
  source: string;
  folder: string | null;
}

const extensionFile = join("dist", "extension.js");

function piSettings({ agent }: Paths): PiSettings {
  const path = join(agent, "settings.json");
  return existsSync(path) ? (readJsonc(readFileSync(path), path) as PiSettings) : {};
}

/** pi keeps what it fetches under `npm/` and `git/`. Any other source is a path from its own folder. */
const isFetched = (source: string): boolean => /^(npm|git|github|https?|ssh|builtin):/.test(source);

function isStrawBoss(folder: string): boolean {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).name === "straw-boss";
  } catch {
    // It was moved or deleted, and only its name is left.
    return !existsSync(folder) && basename(folder).includes("straw-boss");
  }
}

function checkCopies(paths: Paths, root: string): Verdict {
  const { packages = [], extensions = [] } = piSettings(paths);
  const [first, second] = [...packages, ...extensions].flatMap((entry): Copy[] => {
    const source = typeof entry === "string" ? entry : (entry.source ?? "");
    if (isFetched(source)) {
      const isThis = root.startsWith(join(paths.agent, "git")) && source.includes(basename(root));
      return isThis || source.includes("straw-boss") ? [{ source, folder: null }] : [];
    }
    const path = resolve(paths.agent, expandHome(source));
    const folder = path.endsWith(extensionFile) ? dirname(dirname(path)) : path;
    return isStrawBoss(folder) ? [{ source: path, folder }] : [];
  });
  const install = `pi install ${shellQuote(root)}`;
  if (!first) return warning("Straw Boss is not among pi's packages, so no pi that you start joins", install);
  const remove = `pi remove ${shellQuote(first.source)}`;
  if (first.folder && !existsSync(first.folder))
    return problem(
      `pi looks for Straw Boss in ${first.folder}, which is gone`,
      second ? remove : `${remove} && ${install}`,
    );
  if (first.folder && !existsSync(join(first.folder, extensionFile)))
    return problem(`pi's Straw Boss in ${first.folder} is not built`, "Run npm ci there.");
  if (second)
    return warning(
      `pi has Straw Boss twice, and only one acts: ${first.source} and ${second.source}`,
      "Take the older one out with pi remove.",
    );
  return ok("Straw Boss is among its packages");
}

export async function checkPi(paths: Paths, dist: string): Promise<Verdict[]> {
  const install = "npm install -g @earendil-works/pi-coding-agent@latest";
  return [versionVerdict("pi", await outputOf("pi", "--version"), "1.11", install), checkCopies(paths, dirname(dist))];
}

/** `wanted` holds the models that config.json names, by key. */
export async function checkModels(paths: Paths, wanted: Record<string, string | undefined>): Promise<Verdict[]> {
  const listed = await outputOf("pi", "--list-models");
  if (listed === null) return [warning("not checked, since pi does not run", "Fix pi first.")];
  const lines = listed.split("\n");
  const header = lines.findIndex((line) => /^provider\s+model\b/.test(line));
  const available = header < 0 ? [] : lines.slice(header + 1).map((line) => line.split(/\s+/, 2).join("/"));
  if (available.length === 0 && existsSync(paths.supervised))
    return [warning("not checked, since this shell has no key", "None is needed if the service's key file holds one.")];
  if (available.length === 0)
    return [problem("no model has a key", "Type /login in pi, or export your provider's key.")];
  const { defaultProvider, defaultModel } = piSettings(paths);
  const piDefault = defaultModel && [defaultProvider, defaultModel].filter(Boolean).join("/");
  const named = Object.entries({ "pi's default": piDefault, ...wanted }).flatMap(([key, model]): Verdict[] => {
    try {
      return model ? [ok(`${key} is ${chooseModel(model, available)}`)] : [];
    } catch (error) {
      const change = key in wanted ? `Change ${key} in ${paths.config}` : "Choose another with /model in pi";
      return [problem(`${key}: ${reasonOf(error).split(". ")[0]}`, `${change}, or add its key. See: pi --list-models`)];
    }
  });
  return [ok(`${available.length} available`), ...named];
}
