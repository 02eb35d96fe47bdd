import { mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Computer } from "../link/computer.ts";
import { LocalRelay } from "../relay/local-relay.ts";
import { bash } from "../support/model.ts";

export const isRoot = process.getuid?.() === 0;

/** A computer with a policy. It has none until `setPolicy`, and so does nothing. */
export class Box extends Computer {
  etc = realpathSync(mkdtempSync(join(tmpdir(), "sb-etc-")));
  policyPath = join(this.etc, "policy.json");

  constructor(name, options) {
    super(name, options);
    this.env.STRAW_BOSS_POLICY = this.policyPath;
    if (!isRoot) this.preload(join(import.meta.dirname, "as-root.cjs"));
    this.onClose(() => rmSync(this.etc, { recursive: true, force: true }));
  }

  /** By default every member dispatches and operates its own units, and admins operate all. */
  setPolicy(changes = {}) {
    const dispatch = [{ who: ["members"], folders: [this.project] }];
    const policy = { dispatch, operate: ["members"], operateAll: ["admins"], slots: 4, ...changes };
    writeFileSync(`${this.policyPath}.new`, JSON.stringify(policy), { mode: 0o644 });
    renameSync(`${this.policyPath}.new`, this.policyPath);
  }
}

export async function inviteBox(box, admin, ...others) {
  await box.ask("link.join", { invite: (await admin.ask("link.invite", { box: box.id })).invite, dir: box.project });
  await Promise.all([admin, ...others].map((one) => one.sees(() => one.member(box)?.box)));
}

/**
 * A team with a box: `{ relay, remote, box, ann, … }`. The first controller founds it, and so is its admin.
 * All projects are clones of the bare repository `remote`.
 */
export async function boxTeam(
  { controllers = ["ann"], invited = true, policy, box: options, files } = {},
  atEnd = onTestFinished,
) {
  const parts = [
    new LocalRelay(),
    new Box("box", options),
    ...controllers.map((name) => new Computer(name, { files })),
  ];
  for (const part of parts) atEnd(() => part.close(), 30_000);
  const [relay, box, admin, ...others] = await Promise.all(parts.map((part) => part.start()));
  const remote = join(admin.home, "remote.git");
  admin.git(admin.home, "clone", "-q", "--bare", admin.project, remote);
  for (const computer of [box, admin, ...others]) {
    rmSync(computer.project, { recursive: true });
    computer.git(computer.home, "clone", "-q", remote, computer.project);
  }
  box.setPolicy(policy);
  await admin.create(relay);
  for (const other of others) await admin.admit(other);
  if (invited) await inviteBox(box, admin, ...others);
  return { relay, remote, box, ...Object.fromEntries([admin, ...others].map((one) => [one.name, one])) };
}

export const commit = (file) => bash(`echo work > ${file} && git add ${file} && git commit -qm "Add ${file}"`);

/** Sends the box a unit whose main takes these steps. Returns its id. */
export async function dispatch(controller, box, label, steps, more = {}) {
  const input = { request: `Do ${label}. ${box.model.script(...steps)}`, label, repo: controller.project, ...more };
  return (await controller.ask("link.dispatch", input)).id;
}

/** Waits for an item in a computer's queue. */
export const item = (computer, text) =>
  computer.until(
    async () => (await computer.ask("queue")).find((one) => one.text.includes(text)),
    `${text} in the queue of ${computer.name}`,
  );

export const queueOf = async (computer) =>
  (await computer.ask("queue", { all: true })).map(({ text }) => text).join("\n");
