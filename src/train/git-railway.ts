import { tmpdir } from "node:os";
import type { Environment } from "../../actors/presence/ports.ts";
import type { BuildOrder, LandingOrder, Railway, Site } from "../../actors/train/ports.ts";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal, reasonOf } from "../../machines/refusal.ts";
import { short } from "../../machines/train/texts.ts";
import type { CheckResult, Hold, LandingResult } from "../../machines/train/types.ts";
import { buildChain, fittingLinks } from "./build-chain.ts";
import { check, type Finding, prepare, type Run, runCommand } from "./check.ts";
import { withCommitWriter } from "./commit-writer.ts";
import { fullAmong, fullDiskWords, tellsOfFullDisk, watchingDisks } from "./disk-space.ts";
import { forgetMove } from "./half-landed.ts";
import { landLocally, landOnRemote } from "./land.ts";
import { unpin } from "./pins.ts";
import { closePullRequest, landByPullRequest } from "./pull-request.ts";
import { readRules } from "./rules.ts";
import { tailOf } from "./run-shell.ts";
import type { Slots } from "./slots.ts";
import {
  fetchTip,
  findBase,
  fingerprintOf,
  isAncestor,
  isMissing,
  isOnBase,
  localTip,
  unpushedHold,
} from "./upstream.ts";

export interface Computer {
  /** Waits for room on the computer, and ends whatever the work leaves running. `env` marks its processes. */
  withRoom<Result>(
    purpose: { label: string; workspace: string; signal: AbortSignal },
    work: (env: Environment) => Promise<Result>,
  ): Promise<Result>;
  /** For a deploy, which is not the boss, and whose processes may stay. */
  outsider(): Environment;
}

interface Survey {
  site: Site;
  remote: string | null;
  local: string;
  tip: string;
  mark: string;
}

const disksOf = ({ repository, env }: Site, slots: Slots): string[] => [
  slots.folder,
  repository,
  env.TMPDIR || tmpdir(),
];

async function survey(last: Site, slots: Slots): Promise<Survey> {
  const site = { ...last, rules: await readRules(last.repository, last.rules, last.env) };
  const { local, remote } = await findBase(site);
  if (site.rules.pullRequest && !remote) {
    throw new Refusal("no-remote", `pullRequest is set, but ${site.rules.base} has no remote. Name one as "remote".`);
  }
  const tip = remote ? await fetchTip(site, remote) : local;
  const space = (await fullAmong(disksOf(site, slots))) ? "full" : "room";
  return { site, remote, local, tip, mark: `${local} ${tip} ${fingerprintOf(site.rules)} ${space}` };
}

/** Not the message, which may differ each time. */
const markOfFailure = (error: unknown): string => (error instanceof Refusal ? error.code : "unreadable");

const stepNames = { run: "The deploy", verify: "Verifying", rollback: "The rollback" };

/** Git has many words for a full disk, and some name no cause. So the disk is asked: `full` is its answer. */
const fullDiskHold = (full: string | undefined, words: string): Hold | null =>
  full || tellsOfFullDisk(words) ? { cause: "full-disk", text: `${fullDiskWords(full)}. Make room. ${words}` } : null;

/** Whatever went wrong while a disk was full says nothing about the cars. */
function checkBesideDisks(site: Site, slots: Slots, run: Run): Promise<Omit<CheckResult, "log"> & { tail: string }> {
  return watchingDisks(disksOf(site, slots), async (wasFull) => {
    const finding = await check(site, slots, run).catch(
      (error: unknown): Finding => ({ outcome: "cutShort", detail: reasonOf(error).slice(0, 1500), setback: "mishap" }),
    );
    if (finding.outcome === "passed") return { ...finding, tail: "" };
    const [full, tail] = await Promise.all([wasFull(), tailOf(run.log)]);
    if (!full && !tellsOfFullDisk(finding.detail + tail)) return { ...finding, tail };
    return { outcome: "cutShort", detail: fullDiskWords(full), setback: "full-disk", tail };
  });
}

async function land(site: Site, order: LandingOrder): Promise<LandingResult> {
  const { local, remote } = await findBase(site);
  if (!remote) return landLocally(site, local, order);
  return (site.rules.pullRequest ? landByPullRequest : landOnRemote)(site, remote, order);
}

/** No ref holds a chain's merges, so a prune or a fresh clone takes them. The cars are then merged again. */
async function withoutLostLinks(site: Site, order: BuildOrder): Promise<BuildOrder> {
  const newest = order.last.links.at(-1);
  return newest && (await isMissing(site, newest.commit)) ? { ...order, last: { ...order.last, links: [] } } : order;
}

async function landUnlessLost(site: Site, order: LandingOrder): Promise<LandingResult> {
  const attempt = land(site, order);
  const hasFailed = await attempt.then(
    ({ type }) => type === "stuck" || type === "obstructed",
    () => true,
  );
  return hasFailed && (await isMissing(site, order.commit)) ? { type: "baseMoved" } : attempt;
}

/** Why a landing has certainly not happened. */
function refusalOf(result: LandingResult): string | null {
  if (result.type === "stuck") return result.hold.cause === "rejected" ? result.hold.text : null;
  return result.type === "obstructed" && !result.inDoubt ? result.reason : null;
}

export function gitRailway(slots: Slots, computer: Computer): Railway {
  return {
    async build(last, wish) {
      let mark: string | undefined;
      try {
        const { site, remote, local, tip: base, ...seen } = await survey(last, slots);
        const { rules } = site;
        mark = seen.mark;
        if (remote && !(await isAncestor(site, local, base))) return { mark, hold: unpushedHold(rules.base, remote) };
        const fingerprint = fingerprintOf(rules);
        const order = await withoutLostLinks(site, wish);
        const links = fittingLinks(site, base, order);
        if (links) return { mark, chain: { base, links, conflicts: [], contained: [] }, rules, fingerprint };
        const chain = await slots.use(site, 0, async (folder) => {
          await slots.checkOut(site, folder, base);
          // Only two changes to one submodule need it, and a car may be the repair of a broken one.
          await slots.followSubmodules(site, folder, base).catch(() => {});
          return withCommitWriter(site, `${folder}.commit`, (writer) =>
            buildChain(site, { folder, base, writer }, order),
          );
        });
        return { mark, chain, rules, fingerprint };
      } catch (error) {
        const text = reasonOf(error).slice(0, 1500);
        mark ??= markOfFailure(error);
        if (error instanceof Refusal) return { mark, hold: { cause: "error", text } };
        return { mark, hold: fullDiskHold(await fullAmong(disksOf(last, slots)), text) ?? { cause: "mishap", text } };
      }
    },

    mark: (site) => survey(site, slots).then(({ mark }) => mark, markOfFailure),

    logPath: (repository, name) => slots.logPath(repository, name),

    async check(site, { slot, commit, log }, signal) {
      const purpose = { label: `train check: ${oneLine(site.rules.check, 60)}`, workspace: site.workspace, signal };
      const finding = await slots.use(site, slot, (folder) =>
        computer.withRoom(purpose, (env) =>
          checkBesideDisks(site, slots, {
            folder,
            commit,
            log,
            signal,
            env: { ...env, STRAW_BOSS_TRAIN_SLOT: String(slot) },
          }),
        ),
      );
      return { ...finding, log };
    },

    async land(site, order) {
      const result = await landUnlessLost(site, order);
      // Also the note of a killed server's merge, which went through.
      if (result.type === "landed" && !result.obstacle) await forgetMove(site);
      const refusal = order.cars.length > 0 && refusalOf(result);
      const hold = refusal && fullDiskHold(await fullAmong([site.repository]), refusal);
      return hold ? { type: "stuck", hold } : result;
    },

    reviewFolder: (site) =>
      slots.use(site, 0, async (folder) => {
        await slots.checkOut(site, folder, await localTip(site));
        return folder;
      }),

    deploy: (last, { step, commit, previous, log }) =>
      slots.use(last, "deploy", async (folder) => {
        // The boss may have mended the command before asking for it again.
        const site = { ...last, rules: await readRules(last.repository, last.rules, last.env).catch(() => last.rules) };
        const command = site.rules.deploy?.[step];
        if (!command) throw new Error(`${stepNames[step]} did not start: the rules no longer have deploy.${step}.`);
        if (step === "run" && !(await isOnBase(site, commit)))
          throw new Error(`The deploy did not start: ${short(commit)} is no longer on ${site.rules.base}.`);
        const run = { folder, commit, log, env: { ...computer.outsider(), STRAW_BOSS_PREVIOUS: previous } };
        // The later steps may need what the deploy built.
        const prepared = step === "run" ? await prepare(site, slots, run) : null;
        if (prepared && prepared.outcome !== "passed")
          throw new Error(`The deploy did not start: its set-up failed (${prepared.detail}). Log: ${log}`);
        const { outcome, detail } = await runCommand(site, command, run, true);
        const ok = outcome === "passed";
        const full = !ok && (await fullAmong(disksOf(site, slots)));
        const cause = full ? `${detail}; ${fullDiskWords(full)}` : detail;
        return { ok, detail: `${stepNames[step]} ${ok ? "succeeded." : `failed (${cause}); see ${log}.`}` };
      }),

    async clear(site, { train, cars, pullRequest }) {
      await Promise.all([
        unpin(site, cars),
        slots.removeOldLogs(site.repository),
        pullRequest && closePullRequest(site, train),
      ]);
    },
  };
}
