import { base } from "../world/repository.ts";
import { answer, commitOnBase } from "./boss.ts";

function mend(world, repository) {
  repository.obstacle = null;
  repository.isUnreachable = false;
  const isUnpushed = !repository.contains(repository.tip(), repository.refs.get(base));
  if (isUnpushed) repository.refs.set(base, repository.tip());
  if (repository.isGood(repository.tip())) return;
  const bad = Object.entries(repository.filesAt(repository.tip())).filter(
    ([, text]) => text === "bad" || text === "left",
  );
  commitOnBase(world, repository, Object.fromEntries(bad.map(([name]) => [name, undefined])));
}

/**
 * Once the faults have stopped, each party gives back what it holds, and the boss answers what the queue shows.
 * Nobody nudges anything else, so whatever stays as it is waits on nobody.
 */
export function tidyUp(world) {
  const { boss, disk } = world;
  disk.full = null;
  for (const repository of world.repositories.values()) mend(world, repository);
  if (!boss.connected) return;
  if (world.living("pause").length > 0) void boss.call("resume", {});
  for (const { id, value } of world.living("budget")) {
    if (value.includes("kept")) void boss.call("actor.send", { who: id, event: "waive" });
  }
  if (world.living("auto").some(({ value }) => value.includes("on"))) void boss.call("auto.off", {});
  for (const { value, context } of world.living("car")) {
    if (value.includes("byRequest"))
      void boss.call("train.release", { repo: context.repository, branch: context.branch });
  }
  for (const { value, context } of world.living("claim")) {
    const pi = value.includes("held") && world.piOf(context.holder);
    if (pi?.session && pi.isIdle) pi.order(() => pi.call("claims.release", { what: context.resources }));
  }
  // Only the boss's words wake a session that was interrupted, or whose run failed.
  for (const { id, value } of world.living("session")) {
    if (/interrupted|failed/.test(value)) world.piOf(id)?.order(() => {});
  }
  if (world.living("item").length === 0) return;
  void boss.call("queue", { all: true }).then(({ result = [] }) => {
    for (const item of result) void answer(world, item);
  });
}
