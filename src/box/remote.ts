import type { Environment } from "../../actors/presence/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import { commitOf, type GitOptions, git, tryGit } from "../git/git.ts";

const [listingMs, transferMs] = [60_000, 10 * 60_000];
const sshWouldAsk = /Host key verification failed|Permission denied \(/;

/**
 * A repository's own remote, by which code travels between computers. No address comes from a teammate, commits are
 * whole hashes, and branches are named by code. It moves no ref that it is not asked to.
 */
export class Remote {
  readonly #repository: string;
  readonly #name: string;
  readonly #env: Environment;
  readonly #cancelled: AbortSignal[];

  private constructor(repository: string, name: string, env: Environment, cancelled?: AbortSignal) {
    this.#repository = repository;
    this.#name = name;
    this.#cancelled = cancelled ? [cancelled] : [];
    // Nobody is there to type a password or to accept a host's key.
    this.#env = { ...env, SSH_ASKPASS: "false", SSH_ASKPASS_REQUIRE: "force", GCM_INTERACTIVE: "never" };
  }

  /** `origin`, or the only one. */
  static async of(repository: string, env: Environment, cancelled?: AbortSignal): Promise<Remote> {
    const names = (await git(repository, ["remote"])).split("\n").filter(Boolean);
    const name = names.length === 1 ? names[0] : names.find((one) => one === "origin");
    if (name) return new Remote(repository, name, env, cancelled);
    throw new Refusal("no-remote", `code travels by git, and ${repository} has no remote called origin. Add one.`);
  }

  /** Whether a branch of the remote holds the commit now. If so, it is in this repository afterwards. */
  async has(commit: string): Promise<boolean> {
    const tips = [...new Set((await this.#heads()).values())];
    if (await this.#isBehind(commit, tips)) return true;
    if (tips.length > 0) await this.#fetch(tips.includes(commit) ? [commit] : tips);
    return this.#isBehind(commit, tips);
  }

  /** Never forced, and believed only when the remote then lists it. */
  async push(branch: string, head: string): Promise<void> {
    const flags = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
    await this.#run(["push", ...flags, "--", this.#name, `${head}:refs/heads/${branch}`]);
    await this.#expect(branch, head);
  }

  async fetchBranch(branch: string, head: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    await this.#expect(branch, head);
    await this.#fetch([head]);
    // The empty old value makes sure that no branch of the user's is moved.
    if ((await commitOf(this.#repository, ref)) !== head) await this.#run(["update-ref", ref, head, ""]);
  }

  async #expect(branch: string, head: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    const found = (await this.#heads(ref)).get(ref);
    if (found !== head)
      throw new Error(`${this.#name} has ${found ? `it at ${found.slice(0, 10)}` : "no such branch"}`);
  }

  async #heads(...patterns: string[]): Promise<Map<string, string>> {
    const lines = await this.#run(["ls-remote", "--heads", "--", this.#name, ...patterns], { ms: listingMs });
    return new Map([...lines.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
  }

  async #isBehind(commit: string, tips: readonly string[]): Promise<boolean> {
    if ((await commitOf(this.#repository, commit)) !== commit) return false;
    const input = [commit, ...tips.map((tip) => `^${tip}`), ""].join("\n");
    const { code, stdout } = await tryGit(this.#repository, ["rev-list", "--ignore-missing", "-1", "--stdin"], {
      input,
    });
    return code === 0 && stdout === "";
  }

  async #fetch(commits: readonly string[]): Promise<void> {
    const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no"];
    await this.#run(["fetch", ...flags, "--stdin", "--", this.#name], { input: `${commits.join("\n")}\n` });
  }

  /** Git's words may go to another computer, so they lose any password in an address. */
  #run(args: readonly string[], { ms = transferMs, ...options }: GitOptions & { ms?: number } = {}): Promise<string> {
    const signal = AbortSignal.any([AbortSignal.timeout(ms), ...this.#cancelled]);
    return git(this.#repository, args, { ...options, env: this.#env, signal }).catch(({ message }: Error) => {
      const hint = sshWouldAsk.test(message) ? "\nNobody is asked for a passphrase, or about a host's key." : "";
      throw new Refusal("git-failed", message.replaceAll(/(?<=:\/\/)[^/\s]+@/g, "") + hint);
    });
  }
}
