import type { BuildOrder, Cargo, Site } from "../../actors/train/ports.ts";
import { projectFileName } from "../../machines/train/project.ts";
import { short } from "../../machines/train/texts.ts";
import type { Chain, Link } from "../../machines/train/types.ts";
import { listed } from "../../machines/words.ts";
import { git, tryGit } from "../git/git.ts";
import { parseProject } from "../project/project-file.ts";
import type { CommitWriter, Draft } from "./commit-writer.ts";
import { rulesOf } from "./rules.ts";
import { fingerprintOf, isAncestor, isMissing } from "./upstream.ts";

/** The first commit's author is the squash's; the others are named below its messages. */
async function squashOf(site: Site, tip: string, car: Cargo): Promise<Pick<Draft, "message" | "author">> {
  const format = ["-z", "--date=raw", "--encoding=UTF-8", "--no-show-signature", "--format=%an <%ae>%x01%ad%x01%B"];
  const range = [car.head, "--not", tip, ...car.squashed];
  const log = await git(site.repository, ["log", "--reverse", "--no-merges", ...format, ...range], { env: site.env });
  const commits = log
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [person = "", date = "", message = ""] = entry.split("\x01");
      return { person, date, message: message.trim() };
    });
  const [first, ...later] = commits;
  const others = [...new Set(commits.map(({ person }) => `Co-authored-by: ${person}`))].slice(1);
  const paragraphs = [first?.message || car.branch, ...later.map(({ message }) => `* ${message}`), others.join("\n")];
  return { message: paragraphs.filter(Boolean).join("\n\n"), author: first && `${first.person} ${first.date}` };
}

/** The last chain's links for these cars, if each still fits, as after its first cars have landed. */
export function fittingLinks({ rules }: Site, base: string, { cars, last }: BuildOrder): Link[] | null {
  const links = last.links.slice(-cars.length);
  const fits = (car: Cargo, index: number): boolean =>
    links[index]?.car === car.id && links[index].parent === (links[index - 1]?.commit ?? base);
  return cars.length > 0 && last.fingerprint === fingerprintOf(rules) && cars.every(fits) ? links : null;
}

/** Merges cars onto `base`. `folder` is a checkout of the base, so that its attributes and merge drivers apply. */
export async function buildChain(
  site: Site,
  { folder, base, writer }: { folder: string; base: string; writer: CommitWriter },
  { cars, last, branchOf }: BuildOrder,
): Promise<Chain> {
  const { rules, env } = site;
  const run = (args: string[], input?: string): Promise<string> => git(folder, args, { env, input });
  const trees = new Map<string, string>();
  async function treeOf(commit: string): Promise<string> {
    const tree = trees.get(commit) ?? (await run(["rev-parse", `${commit}^{tree}`]));
    trees.set(commit, tree);
    return tree;
  }

  /** A throwaway commit makes squashed heads count as merged, since `merge-tree --merge-base` needs git 2.40. */
  async function merge(tip: string, { head, squashed }: Cargo): Promise<{ tree: string; conflicts: string[] | null }> {
    const parents = [...new Set([tip, ...squashed])];
    const ours =
      parents.length > 1 ? await writer.writeUnsigned({ tree: await treeOf(tip), parents, message: "Graft" }) : tip;
    const args = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, head];
    const { code, stdout, stderr } = await tryGit(folder, args, { env, signal: AbortSignal.timeout(30 * 60_000) });
    const [tree, ...files] = stdout.split("\0").filter(Boolean);
    if (code > 1 || !tree) throw new Error(`git merge-tree failed: ${stderr.trim()}`);
    return { tree, conflicts: code === 0 ? null : files };
  }

  async function commit(tip: string, tree: string, car: Cargo): Promise<string> {
    const note = car.note ? `\n\n${car.note.replaceAll("\0", "")}` : "";
    const made = await writer.write(
      rules.squash
        ? { tree, parents: [tip], ...(await squashOf(site, tip, car)) }
        : { tree, parents: [tip, car.head], message: `Merge branch '${car.branch}'${note}` },
    );
    trees.set(made, tree);
    return made;
  }

  async function conflictText({ head }: Cargo, files: string[]): Promise<string> {
    // Not one call: with a range, git can miss a merge whose first parent lies outside of it.
    const [newer, touching] = await Promise.all([
      run(["rev-list", "--first-parent", `${head}..${base}`]),
      run(["--literal-pathspecs", "rev-list", "--first-parent", "--max-count=20", base, "--", ...files.slice(0, 50)]),
    ]);
    const others = [
      ...new Set(touching.split("\n").flatMap((commit) => (newer.includes(commit) && branchOf(commit)) || [])),
    ];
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

  /** What the cars build on and the base has lost, by a reset, an amend or a rebase. A merge would bring it back. */
  async function takenOff(): Promise<Set<string>> {
    const commits = cars.flatMap(({ restsOn }) => restsOn).filter((commit) => commit !== base);
    if (commits.length === 0) return new Set();
    const input = `${[...commits, `^${base}`].join("\n")}\n`;
    const listing = new Set((await run(["rev-list", "--ignore-missing", "--stdin"], input)).split("\n"));
    const lost = new Set(commits.filter((commit) => listing.has(commit)));
    // That walk goes by dates, and lists too much after commits from a wrong clock.
    for (const commit of lost) if (await isAncestor(site, commit, base)) lost.delete(commit);
    return lost;
  }

  const lost = await takenOff();
  const reusable = last.fingerprint === fingerprintOf(rules) ? last.links : [];
  const chain = { base, links: [] as Link[], conflicts: [] as Chain["conflicts"][number][], contained: [] as string[] };
  const unmerged = new Set(cars.map(({ id }) => id));
  for (const car of cars) {
    const tip = chain.links.at(-1)?.commit ?? base;
    if (car.alone && tip !== base) break;
    if (car.after.some((id) => unmerged.has(id))) continue;
    const ground = car.restsOn.find((commit) => lost.has(commit));
    if (ground) {
      const cause = `it builds on ${short(ground)}, which ${rules.base} no longer has`;
      const remedy = `Rebase only its own commits onto ${rules.base}, or queue it again to land all that it holds.`;
      chain.conflicts.push({ car: car.id, reason: `${cause}. ${remedy}` });
      continue;
    }
    let made = reusable.find((link) => link.car === car.id && link.parent === tip)?.commit;
    if (!made) {
      const merged = await merge(tip, car).catch(async (error: unknown) => {
        if (await isMissing(site, car.head)) return null;
        throw error;
      });
      if (!merged) {
        const reason = `the repository no longer has its commit ${short(car.head)}. Fetch the branch, and queue it again.`;
        chain.conflicts.push({ car: car.id, reason });
        continue;
      }
      const { tree, conflicts } = merged;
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
