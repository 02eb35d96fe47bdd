import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Site } from "../../actors/train/ports.ts";
import { git, tryGit } from "../git/git.ts";

export interface Draft {
  tree: string;
  parents: readonly string[];
  message: string;
  /** As git writes it: `Name <email> 1700000000 +0100`. By default, the committer. */
  author?: string | undefined;
}

export interface CommitWriter {
  /** Signed where the repository signs. */
  write(draft: Draft): Promise<string>;
  writeUnsigned(draft: Draft): Promise<string>;
}

/** A signer may wait for a passphrase that nobody can type. */
const signingMs = 5 * 60_000;

function variablesOf(role: "AUTHOR" | "COMMITTER", ident: string): Environment {
  const [, name = "", email = "", date = ""] = /^(.*) <(.*)> (.*)$/.exec(ident) ?? [];
  return { [`GIT_${role}_NAME`]: name, [`GIT_${role}_EMAIL`]: email, [`GIT_${role}_DATE`]: `@${date}` };
}

/** Unsigned commits share one git process, since starting one for each would be half of a build. */
export async function withCommitWriter<Result>(
  { repository, env }: Site,
  scratchFile: string,
  work: (writer: CommitWriter) => Promise<Result>,
): Promise<Result> {
  const [ident, signing] = await Promise.all([
    tryGit(repository, ["var", "GIT_COMMITTER_IDENT"], { env }),
    tryGit(repository, ["config", "--type=bool", "commit.gpgSign"], { env }),
  ]);
  const standIn = `Straw Boss <straw-boss@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const committer = ident.code === 0 ? ident.stdout.trim() : standIn;
  const hasher = spawn("git", ["-C", repository, "hash-object", "-w", "-t", "commit", "--stdin-paths"], {
    env,
    windowsHide: true,
  });
  for (const emitter of [hasher, hasher.stdin]) emitter.on("error", () => {});
  const answers = createInterface({ input: hasher.stdout })[Symbol.asyncIterator]();
  const complaint = text(hasher.stderr).catch(() => "");

  async function writeUnsigned({ tree, parents, message, author = committer }: Draft): Promise<string> {
    const headers = [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`), `author ${author}`];
    writeFileSync(scratchFile, `${headers.join("\n")}\ncommitter ${committer}\n\n${message}\n`);
    hasher.stdin.write(`${scratchFile}\n`);
    const { done, value } = await answers.next();
    if (done) throw new Error(`git hash-object failed: ${(await complaint).trim()}`);
    return value;
  }

  function writeSigned({ tree, parents, message, author = committer }: Draft): Promise<string> {
    return git(repository, ["commit-tree", "-S", tree, ...parents.flatMap((parent) => ["-p", parent])], {
      env: { ...env, ...variablesOf("AUTHOR", author), ...variablesOf("COMMITTER", committer) },
      input: `${message}\n`,
      signal: AbortSignal.timeout(signingMs),
    });
  }

  try {
    return await work({ write: signing.stdout.trim() === "true" ? writeSigned : writeUnsigned, writeUnsigned });
  } finally {
    hasher.stdin.end();
  }
}
