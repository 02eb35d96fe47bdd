import * as z from "zod";
import { type CommandTable, returns } from "../command.ts";
import { whoField } from "../fields.ts";
import { chunkBytes, uploadBytes } from "../upload-limits.ts";

export interface ChangedFile {
  path: string;
  /** Its path before a rename. */
  from: string | null;
  /** Lines; null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface BranchDiff {
  repository: string;
  branch: string;
  base: string;
  head: string;
  /** The checkout that it was made from already holds it. */
  merged: boolean;
  /** Newest first. Each list is cut to a few hundred. */
  commits: { id: string; subject: string }[];
  files: ChangedFile[];
  fileCount: number;
  /** As `git status --short` lists them. */
  uncommitted: string[];
}

const commit = z.string().regex(/^[0-9a-f]{40,64}$/, "must be a full commit id");

export const commsCommands = {
  "upload.put": {
    help: "Store one chunk of a file for an agent to read. The last one returns its path",
    input: z.strictObject({
      id: z.string().regex(/^[a-z0-9]{8,32}$/),
      name: z.string().min(1).max(1000),
      size: z.int().min(0).max(uploadBytes, "an upload holds at most 20 MB"),
      offset: z.int().min(0),
      bytes: z.instanceof(Uint8Array).refine(({ length }) => length <= chunkBytes, `is over ${chunkBytes} bytes`),
    }),
    callers: ["boss"],
    output: returns<{ path: string | null }>(),
    repeatable: true,
  },
  "branch.diff": {
    help: "List the commits and changed files of a worker's branch",
    input: z.strictObject({ who: whoField }),
    callers: ["boss"],
    output: returns<BranchDiff>(),
    repeatable: true,
    cli: { words: "diff", positional: ["who"] },
  },
  "branch.patch": {
    help: "Read the patch of one file of a worker's branch",
    input: z.strictObject({
      who: whoField,
      base: commit,
      head: commit,
      paths: z.array(z.string().min(1)).min(1).max(2),
    }),
    callers: ["boss"],
    output: returns<{ patch: string; cut: boolean }>(),
    repeatable: true,
  },
} satisfies CommandTable;
