import type { Environment } from "../../actors/presence/ports.ts";
import type { BuildOrder, Cargo, Site } from "../../actors/train/ports.ts";
import { projectFileName } from "../../machines/train/project.ts";
import { listed } from "../../machines/train/texts.ts";
import type { Chain, Link } from "../../machines/train/types.ts";
import { git, tryGit } from "../git/git.ts";
import { parseProject } from "../project/project-file.ts";
import { rulesOf } from "./rules.ts";
import { fingerprintOf, isAncestor } from "./upstream.ts";

const standIn = { name: "Straw Boss", email: "straw-boss@localhost" };

const identity = (role: "AUTHOR" | "COMMITTER", { name, email }: typeof standIn): Environment => ({
  [`GIT_${role}_NAME`]: name,
  [`GIT_${role}_EMAIL`]: email,
});

/** How this repository's commits are made. `commit-tree` does not read `commit.gpgSign` by itself. */
export async function committerOf({ repository, env }: Site): Promise<{ env: Environment; signs: boolean }> {
  const [ident, signing] = await Promise.all([
    tryGit(repository, ["var", "GIT_COMMITTER_IDENT"], { env }),
    tryGit(repository, ["config", "--type=bool", "commit.gpgSign"], { env }),
  ]);
  const missing = ident.code === 0 ? {} : { ...identity("AUTHOR", standIn), ...identity("COMMITTER", standIn) };
  return { env: { ...env, ...missing }, signs: signing.stdout.trim() === "true" };
}

/** Merges cars onto `base`. `folder` is a checkout of the base, so that its attributes and merge drivers apply. */
export async function buildChain(
  site: Site,
  { folder, base, env, signs }: { folder: string; base: string; env: Environment; signs: boolean },
  { cars, last, branchOf }: BuildOrder,
): Promise<Chain> {
  const { rules } = site;
  // A signer may wait for a passphrase that nobody can type.
  const run = (args: string[], input?: string, more?: Environment): Promise<string> =>
    git(folder, args, { env: { ...env, ...more }, input, signal: AbortSignal.timeout(5 * 60_000) });
  const trees = new Map<string, string>();
  const treeOf = async (commit: string): Promise<string> => trees.get(commit) ?? run(["rev-parse", `${commit}^{tree}`]);
  const parentFlags = (parents: readonly string[]): string[] =>
    [...new Set(parents)].flatMap((parent) => ["-p", parent]);

  /** A throwaway commit makes squashed heads count as merged, since `merge-tree --merge-base` needs git 2.40. */
  async function merge(tip: string, { head, squashed }: Cargo): Promise<{ tree: string; conflicts: string[] | null }> {
    const graft = ["commit-tree", `${tip}^{tree}`, "-m", "Graft", ...parentFlags([tip, ...squashed])];
    const ours = squashed.length > 0 ? await run(graft) : tip;
    const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, head];
    const { code, stdout, stderr } = await tryGit(folder, args, { env, signal: AbortSignal.timeout(30 * 60_000) });
    const [tree, ...files] = stdout.split("\0").filter(Boolean);
    if (code > 1 || !tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
    return { tree, conflicts: code === 0 ? null : files };
  }

  async function squashOf(tip: string, car: Cargo): Promise<{ message: string; author: Environment }> {
    const range = [car.head, "--not", tip, ...car.squashed];
    const format = "--format=%an%x01%ae%x01%aI%x01%B";
    const log = await run(["log", "-z", "--reverse", "--no-merges", "--no-show-signature", format, ...range]);
    const commits = log
      .split("\0")
      .filter(Boolean)
      .map((entry) => {
        const [name = "", email = "", date = "", message = ""] = entry.split("\x01");
        return { name, email, date, message: message.trim() };
      });
    const [first] = commits;
    const people = [...new Set(commits.map(({ name, email }) => `Co-authored-by: ${name} <${email}>`))].slice(1);
    const paragraphs = [
      first?.message || car.branch,
      ...commits.slice(1).map(({ message }) => `* ${message}`),
      people.join("\n"),
    ];
    const author = first ? { ...identity("AUTHOR", first), GIT_AUTHOR_DATE: first.date } : {};
    return { message: paragraphs.filter(Boolean).join("\n\n"), author };
  }

  async function commit(tip: string, tree: string, car: Cargo): Promise<string> {
    const { message, author } = rules.squash
      ? await squashOf(tip, car)
      : { message: `Merge branch '${car.branch}'${car.note ? `\n\n${car.note}` : ""}`, author: {} };
    const args = [
      "commit-tree",
      tree,
      ...parentFlags(rules.squash ? [tip] : [tip, car.head]),
      ...(signs ? ["-S"] : []),
    ];
    const made = await run(args, `${message.replaceAll("\0", "")}\n`, author);
    trees.set(made, tree);
    return made;
  }

  async function conflictText({ head }: Cargo, files: string[]): Promise<string> {
    const touching = await run([
      "--literal-pathspecs",
      "rev-list",
      "--first-parent",
      `${head}..${base}`,
      "--",
      ...files.slice(0, 50),
    ]);
    const others = [...new Set(touching.split("\n").flatMap((commit) => branchOf(commit) ?? []))];
    const since = others.length > 0 ? `, changed there by ${listed(others)}` : "";
    return `it conflicts with ${rules.base} in ${listed(files)}${since}. Merge ${rules.base} into it, or rebase it.`;
  }

  /** Committing the rules that are in force changes nothing. */
  async function isInForce(blob: string): Promise<boolean> {
    try {
      const proposed = rulesOf(parseProject(Buffer.from(await run(["cat-file", "blob", blob])), blob), rules.base);
      return proposed !== null && fingerprintOf(proposed) === fingerprintOf(rules);
    } catch {
      return false;
    }
  }

  async function flagRuleChanges(links: Link[]): Promise<void> {
    const wanted = [base, ...links.map((link) => link.commit)].map((commit) => `${commit}:${projectFileName}\n`);
    const lines = (await run(["cat-file", "--batch-check=%(objectname)"], wanted.join(""))).split("\n");
    const blobs = lines.map((line) => (line.endsWith(" missing") ? "" : line));
    for (const [index, link] of links.entries()) {
      const blob = blobs[index + 1] ?? "";
      link.changesRules = blob !== blobs[index] && !(blob && (await isInForce(blob)));
    }
  }

  const reusable = last.fingerprint === fingerprintOf(rules) ? last.links : [];
  const chain = { base, links: [] as Link[], conflicts: [] as Chain["conflicts"][number][], contained: [] as string[] };
  const unmerged = new Set(cars.map(({ id }) => id));
  for (const car of cars) {
    const tip = chain.links.at(-1)?.commit ?? base;
    if (car.alone && tip !== base) break;
    if (car.after.some((id) => unmerged.has(id))) continue;
    let made = reusable.find((link) => link.car === car.id && link.parent === tip)?.commit;
    if (!made) {
      const { tree, conflicts } = await merge(tip, car);
      const addsNothing =
        !conflicts && tree === (await treeOf(tip)) && (rules.squash || (await isAncestor(site, car.head, tip)));
      // Against cars that may yet be dropped, neither a conflict nor an empty merge is final.
      if (conflicts && tip === base) chain.conflicts.push({ car: car.id, reason: await conflictText(car, conflicts) });
      if (addsNothing && tip === base) chain.contained.push(car.id);
      if (conflicts || addsNothing) continue;
      made = await commit(tip, tree, car);
    }
    chain.links.push({ car: car.id, parent: tip, commit: made, changesRules: false });
    unmerged.delete(car.id);
    if (car.alone) break;
  }
  await flagRuleChanges(chain.links);
  return chain;
}
