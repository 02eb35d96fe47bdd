import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { reasonOf } from "../../machines/refusal.ts";
import type { Paths } from "../protocol/paths.ts";
import { expandHome } from "../protocol/paths.ts";
import { readJsonc } from "../protocol/read-jsonc.ts";
import { chooseModel } from "../subagent/choose-model.ts";
import { ok, outputOf, problem, type Verdict, versionVerdict, warning } from "./finding.ts";

interface PiSettings {
  packages?: (string | { source?: string })[];
  extensions?: string[];
  defaultProvider?: string;
  defaultModel?: string;
}

function piSettings({ agent }: Paths): PiSettings {
  const path = join(agent, "settings.json");
  return existsSync(path) ? (readJsonc(readFileSync(path), path) as PiSettings) : {};
}

export async function checkPi(paths: Paths, dist: string): Promise<Verdict[]> {
  const install = "npm install -g @earendil-works/pi-coding-agent@latest";
  const version = versionVerdict("pi", await outputOf("pi", "--version"), "1.11", install);
  const { packages = [], extensions = [] } = piSettings(paths);
  const root = dirname(dist);
  const isInstalled = [...packages, ...extensions]
    .map((entry) => (typeof entry === "string" ? entry : (entry.source ?? "")))
    .some((source) => source.includes("straw-boss") || resolve(paths.agent, expandHome(source)).startsWith(root));
  const missing = warning("Straw Boss is not among pi's packages, so no pi that you start joins", `pi install ${root}`);
  return [version, isInstalled ? ok("Straw Boss is among its packages") : missing];
}

/** `wanted` holds the models that config.json names, by key. */
export async function checkModels(paths: Paths, wanted: Record<string, string | undefined>): Promise<Verdict[]> {
  const listed = await outputOf("pi", "--list-models");
  if (listed === null) return [warning("not checked, since pi does not run", "Fix pi first.")];
  const lines = listed.split("\n");
  const header = lines.findIndex((line) => /^provider\s+model\b/.test(line));
  const available = header < 0 ? [] : lines.slice(header + 1).map((line) => line.split(/\s+/, 2).join("/"));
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
