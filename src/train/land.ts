import { setTimeout as sleep } from "node:timers/promises";
import type { LandingOrder, Site } from "../../actors/train/ports.ts";
import { reasonOf } from "../../machines/refusal.ts";
import type { Hold, LandingResult } from "../../machines/train/types.ts";
import { type GitOutcome, tryGit } from "../git/git.ts";
import { isFull } from "./disk-space.ts";
import { changesBetween, folderInTheWay } from "./file-changes.ts";
import { forgetMove, noteMove, undoLostMove, undoMove } from "./half-landed.ts";
import { placeOfBase, standsAt } from "./obstacles.ts";
import { fetchTip, isAncestor, localTip, unpushedHold } from "./upstream.ts";

/** Another git holds a lock for moments; only one that stays is worth the boss's attention. */
const lockPatience = { tries: 5, ms: 100 };
const protection = /protected branch|GH006|GH013|pull request|merge request/i;
/** Git gave up before its first write, so whatever has changed meanwhile is the user's doing. */
const refusedAtOnce = /\nAborting\n$|index\.lock': File exists/;

/** `hasWritten`: git failed among the files, which are then written and taken back at each try. */
interface Obstacle {
  reason: string;
  hasWritten?: boolean;
}

/** Git names a cause before a list of files, and a hook at its end. */
function wordsOf({ stdout, stderr }: GitOutcome): string {
  const words = `${stdout}${stderr}`.trim();
  return words.length > 1500 ? `${words.slice(0, 500)}\n…\n${words.slice(-1000)}` : words;
}

/** Hooks may run the project's tests, so they get as long as a check. */
export const hookTime = ({ rules }: Site): AbortSignal =>
  AbortSignal.timeout(Math.max(5, Math.ceil(rules.timeoutMinutes)) * 60_000);

async function fastForward(site: Site, checkout: string, from: string, to: string): Promise<Obstacle | null> {
  // git would leave the user's files half written.
  if (await isFull(checkout)) return { reason: `${checkout} has no room for the files.` };
  await undoLostMove(site, checkout);
  const changes = await changesBetween(site, checkout, from, to);
  const folder = await folderInTheWay(site, checkout, changes);
  if (folder) return { reason: folder };
  const move = await noteMove(site, { checkout, from, to }, changes);
  // A fast-forward takes no old value, so the comparison is made at the last moment, and in that checkout.
  if (!(await standsAt(site, checkout, from))) {
    await forgetMove(site);
    return { reason: `${checkout} changed at the last moment.` };
  }
  // The user's own options, such as --squash or a strategy, would make it no fast-forward. -c takes no = in a name.
  const plainly = `--config-env=branch.${site.rules.base}.mergeOptions=STRAW_BOSS_MERGE`;
  const merge = [plainly, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", to];
  const env = { ...site.env, GIT_REFLOG_ACTION: "sb train", STRAW_BOSS_MERGE: "--no-squash", LANGUAGE: "en" };
  const outcome = await tryGit(checkout, merge, { env, signal: hookTime(site) }).catch(
    (error: unknown): GitOutcome => ({ code: 1, stdout: "", stderr: reasonOf(error) }),
  );
  if (outcome.code === 0) return null;
  if (refusedAtOnce.test(outcome.stderr)) await forgetMove(site);
  else if (await undoMove(site, move)) {
    const remedy = "Remove the cause, then run sb train depart.";
    return {
      reason: `git failed while it moved the files in ${checkout}. ${remedy} ${wordsOf(outcome)}`,
      hasWritten: true,
    };
  }
  return { reason: `something in ${checkout} stands in the way. ${wordsOf(outcome)}` };
}

/** Moves the local base forwards to `to`, files first. Returns what stands in the way, or null. */
async function moveLocalBase(site: Site, from: string, to: string): Promise<Obstacle | null> {
  const { repository, rules, env } = site;
  let place = await placeOfBase(site);
  for (let tries = 1; "isLock" in place && tries < lockPatience.tries; tries++) {
    await sleep(lockPatience.ms);
    place = await placeOfBase(site);
  }
  if ("obstacle" in place) return { reason: place.obstacle };
  if (place.checkout) return fastForward(site, place.checkout, from, to);
  const update = ["update-ref", "-m", "sb train", `refs/heads/${rules.base}`, to, from];
  const outcome = await tryGit(repository, update, { env, signal: hookTime(site) });
  return outcome.code === 0 ? null : { reason: wordsOf(outcome) };
}

export async function landLocally(site: Site, local: string, order: LandingOrder): Promise<LandingResult> {
  const { from, commit } = order;
  const settled = async (tip: string): Promise<LandingResult | null> => {
    if (tip === from) return null;
    return (await isAncestor(site, commit, tip))
      ? { type: "landed", tip: commit, obstacle: null }
      : { type: "baseMoved" };
  };
  const before = await settled(local);
  if (before) return before;
  const obstacle = await moveLocalBase(site, from, commit);
  // After a crash, a lock may be that of the last server's own merge, which can still finish.
  const inDoubt = order.inDoubt && obstacle !== null && "isLock" in (await placeOfBase(site));
  const after = await settled(await localTip(site));
  return after ?? { type: "obstructed", reason: "the base did not move.", ...obstacle, inDoubt };
}

/** The remote has `tip`, so the cars have landed, whether or not the local base can follow. */
export async function followRemote(site: Site, tip: string): Promise<LandingResult> {
  const follow = async (): Promise<Obstacle | null> => {
    const local = await localTip(site);
    // Commits made on it meanwhile are the user's to rebase. They hold the next train.
    return local !== tip && (await isAncestor(site, local, tip)) ? moveLocalBase(site, local, tip) : null;
  };
  const obstacle = await follow().catch((error: unknown): Obstacle => ({ reason: reasonOf(error) }));
  return { type: "landed", tip, obstacle: obstacle?.reason ?? null, hasWritten: obstacle?.hasWritten };
}

function rejection(remote: string, words: string): Hold {
  if (!protection.test(words)) {
    return {
      cause: "rejected",
      text: `the push to ${remote} was refused. Remove the cause, then run sb train depart. ${words}`,
    };
  }
  const remedy = "To land through pull requests, run sb train init --pull-request.";
  return {
    cause: "protected",
    text: `the push to ${remote} was refused, as the branch is protected. ${remedy} ${words}`,
  };
}

export async function landOnRemote(site: Site, remote: string, order: LandingOrder): Promise<LandingResult> {
  const { repository, rules, env } = site;
  const { from, commit } = order;
  const settled = async (inDoubt: boolean): Promise<LandingResult | null> => {
    let tip: string;
    try {
      tip = await fetchTip(site, remote);
    } catch (error) {
      return { type: "obstructed", reason: `${remote} cannot be reached. ${reasonOf(error)}`, inDoubt };
    }
    // Without cars it has landed, and only the local base lags. If the remote is back, somebody undid it.
    if (tip === from && order.cars.length > 0) return null;
    return (await isAncestor(site, commit, tip)) ? followRemote(site, commit) : { type: "baseMoved" };
  };
  const before = await settled(order.inDoubt);
  if (before) return before;
  if (!(await isAncestor(site, await localTip(site), from)))
    return { type: "stuck", hold: unpushedHold(rules.base, remote) };
  const push = ["push", "--quiet", "--no-follow-tags", remote, `${commit}:refs/heads/${rules.base}`];
  const outcome = await tryGit(repository, push, { env, signal: hookTime(site) });
  if (outcome.code === 0) return followRemote(site, commit);
  return (await settled(true)) ?? { type: "stuck", hold: rejection(remote, wordsOf(outcome)) };
}
