import { type FSWatcher, lstatSync, readFileSync, readlinkSync, realpathSync, statSync, watch } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { setImmediate as nextTick } from "node:timers/promises";
import * as z from "zod";
import type { Policy } from "../../machines/box/policy.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { checkSmallFile, parseSettings } from "../project/small-file.ts";

const policyKilobytes = 256;
const [othersWrite, sticky] = [0o022, 0o1000];
const lookAgainMs = 2000;

const who = z.array(
  z.string().regex(/^([0-9a-f]{32}|admins|members)$/, "must be a whole device id, admins or members"),
);

/** `dispatch` is required, so that a file which an editor has just emptied is unreadable, and demotes nobody. */
const policySchema = z.strictObject({
  dispatch: z.array(
    z.strictObject({ who, folders: z.array(z.string().refine(isAbsolute, "must be an absolute path")) }),
  ),
  operate: who.default([]),
  operateAll: who.default([]),
  slots: z.int().min(0).max(256).default(2),
  trustProjects: z.boolean().default(false),
  dialogSeconds: z.int().min(1).max(86_400).default(900),
  model: z.string().min(1).max(200).optional(),
});

function realOrAsIs(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return resolve(path);
  }
}

/** Whoever can write to a folder above the file can put another in its place, unless that folder is sticky. So too along each link. */
function checkOnlyRootWrites(path: string): void {
  const entry = lstatSync(path);
  if (entry.uid !== 0) throw new Error(`${path} is not owned by root`);
  const isShielded = entry.isSymbolicLink() || (entry.isDirectory() && entry.mode & sticky);
  if (entry.mode & othersWrite && !isShielded) throw new Error(`${path} is writable by others than root`);
  if (entry.isSymbolicLink()) checkOnlyRootWrites(resolve(realpathSync(dirname(path)), readlinkSync(path)));
  if (dirname(path) !== path) checkOnlyRootWrites(dirname(path));
}

export function parsePolicy(bytes: Uint8Array, path: string): Policy {
  const policy = parseSettings(policySchema, bytes, path);
  const dispatch = policy.dispatch.map((rule) => ({ ...rule, folders: rule.folders.map(realOrAsIs) }));
  return { ...policy, dispatch };
}

export function readPolicy(path: string): Policy | Refusal {
  try {
    for (const way of new Set([path, realpathSync(path)])) checkOnlyRootWrites(way);
    checkSmallFile(path, statSync(path), policyKilobytes);
    return parsePolicy(readFileSync(path), path);
  } catch (error) {
    const cause = reasonOf(error).replace(/\.$/, "");
    return new Refusal("no-policy", `the box does nothing until root mends its policy: ${cause}.`);
  }
}

/** A box's policy. It is never cached: each request is judged by the file as it is at that moment. */
export class PolicyFile {
  /** Null on a computer that is no box. */
  readonly path: string | null;
  readonly #listeners = new Set<() => void>();
  #watchers: FSWatcher[] = [];
  #last: string | undefined;

  constructor(path: string | null) {
    this.path = path;
  }

  start(): void {
    if (!this.path) return;
    this.#watch(this.path);
    // A folder further up can change hands without any event.
    setInterval(() => this.read(), lookAgainMs).unref();
    this.read();
  }

  read(): Policy | Refusal {
    if (!this.path) return new Refusal("no-box", "that computer is no box: it has no policy.");
    const policy = readPolicy(this.path);
    const summary = policy instanceof Refusal ? policy.message : JSON.stringify(policy);
    // Not at once, since the caller may be in the middle of a step.
    if (summary !== this.#last) setImmediate(() => this.#changed());
    this.#last = summary;
    return policy;
  }

  /** Resolves after the listeners have heard of it, so that what it revokes is revoked by then. */
  async whenUsable(): Promise<Policy> {
    for (;;) {
      const policy = this.read();
      await nextTick();
      if (!(policy instanceof Refusal)) return policy;
      const { promise, resolve: changed } = Promise.withResolvers<void>();
      this.#listeners.add(changed);
      await promise;
      this.#listeners.delete(changed);
    }
  }

  /** Told outside any transaction, at the start and whenever the policy or its fault is another. */
  onChange(listener: () => void): void {
    this.#listeners.add(listener);
  }

  #changed(): void {
    if (this.path) this.#watch(this.path);
    for (const listener of this.#listeners) listener();
  }

  /** The folder and not the file, which editors replace. */
  #watch(path: string): void {
    const earlier = this.#watchers;
    this.#watchers = [...new Set([path, realOrAsIs(path)].map(dirname))].flatMap((folder) => {
      try {
        return watch(folder, { persistent: false }, () => this.read()).on("error", () => {});
      } catch {
        return [];
      }
    });
    for (const watcher of earlier) watcher.close();
  }
}
