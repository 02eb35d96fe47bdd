import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import type * as z from "zod";
import type { Line } from "../../actors/train/ledger.ts";
import type { Site } from "../../actors/train/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import { projectFileName, type Rules } from "../../machines/train/project.ts";
import { parseProject, readProjectFile } from "../project/project-file.ts";
import type { trainCommands } from "../protocol/commands/train.ts";
import { fileOnBase, guessBase, readRules, rulesOf } from "./rules.ts";
import { suggestFor } from "./suggest.ts";
import { findBase, fingerprintOf } from "./upstream.ts";

type Wishes = Omit<z.output<(typeof trainCommands)["train.init"]["input"]>, "repo">;

const formattingOptions = { insertSpaces: true, tabSize: 2 };

/** Writes the wishes into the main checkout's file. Its other keys and its comments stay. */
export async function initRules(
  place: Omit<Site, "rules">,
  { deploy, ...wishes }: Wishes,
  line: Line | undefined,
): Promise<{ file: string; rules: Rules; notes: string[] }> {
  const { repository, env } = place;
  const file = join(repository, projectFileName);
  const usualBase = wishes.base ?? line?.rules.base ?? (await guessBase(repository));
  // On a branch older than the file, a fresh one would take the place of the base's and shed its other rules.
  const bytes =
    (await readProjectFile(repository)) ?? (await fileOnBase(repository, usualBase, env)) ?? new Uint8Array();
  const before = parseProject(bytes, file);
  const { check: guess, setup, caches } = before.check ? {} : suggestFor(repository);
  const check = wishes.check ?? before.check ?? guess;
  if (!check)
    throw new Refusal(
      "no-check",
      `no file in ${repository} suggests a check. Name one: sb train init --check <command>`,
    );
  const base = wishes.base ?? before.base ?? usualBase;
  const keys = {
    base,
    check,
    ...(!before.setup && { setup }),
    ...(before.caches.length === 0 && { caches }),
    ...wishes,
  };

  let text = new TextDecoder().decode(bytes).trim() ? new TextDecoder().decode(bytes) : "{}\n";
  const edits = [
    ...Object.entries(keys).map(([key, value]) => ({ path: [key], value })),
    { path: ["deploy", "run"], value: deploy },
  ];
  for (const { path, value } of edits) {
    if (value !== undefined) text = applyEdits(text, modify(text, path, value, { formattingOptions }));
  }
  const written = rulesOf(parseProject(Buffer.from(text), file), base) as Rules;
  const site = { ...place, rules: written };
  const { remote } = await findBase(site);
  if (written.pullRequest && !remote) throw new Refusal("no-remote", `${base} has no remote to open pull requests on.`);
  await writeFile(file, text);

  const rules = await readRules(repository, written, env).catch(() => written);
  const notes = [
    !wishes.check && guess && "The check is a guess from the project's files. Change it with --check.",
    !wishes.setup && !before.setup && setup && `Check worktrees are set up with: ${setup}`,
    remote && !rules.pullRequest && `Trains push to ${remote}. To keep them local, set "remote": false.`,
    line?.isProtected &&
      !rules.pullRequest &&
      `A push to ${base} was refused for protection. Try: sb train init --pull-request`,
    fingerprintOf(rules) !== fingerprintOf(written) &&
      `The checkout is not on ${base}, so the rules committed there stay in force until this file is on ${base}.`,
  ];
  return { file, rules, notes: notes.filter((note) => typeof note === "string") };
}
