import { basename, dirname, join } from "node:path";
import type { Subject } from "../../actors/core.ts";
import { neededNow } from "../../actors/retention/needed.ts";
import { Retention } from "../../actors/retention/retention.ts";
import { groupOf } from "../../actors/runtime/registry.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Net } from "../server/net.ts";
import { namesIn, removeIfEmpty, removeUnused } from "./old-files.ts";

export function wireRetention({
  core,
  config: { keepDays },
  paths,
  subagents,
}: Pick<Net, "core" | "config" | "paths" | "subagents">): { retention: Subject } {
  const { runtime, mail, environments } = core;
  const { actors, transaction } = runtime;
  /** Forgotten subagents whose folders are still there. Any other conversation is the user's, like pi's own. */
  const withFiles = runtime.collection<string>("forgotten-subagent");
  /** Subagents whose conversation the user has resumed as a session, which makes it theirs. */
  const takenOver = runtime.collection<string>("taken-over-subagent");
  runtime.onForget(subagentChart, ({ id }) => (takenOver.get(id) ? takenOver.delete(id) : withFiles.put(id, id)));
  runtime.onStep(
    sessionChart,
    ({
      before,
      actor: {
        context: { transcript },
      },
    }) => {
      if (!transcript || transcript === before?.context.transcript) return;
      const id = basename(dirname(transcript));
      if (withFiles.get(id)) withFiles.delete(id);
      else if (actors.of(subagentChart, id)) takenOver.put(id, id);
    },
  );

  async function clearAgentFolders(before: number): Promise<void> {
    const agents = join(paths.state, "agents");
    for (const id of withFiles.list()) {
      const folder = join(agents, id);
      await removeUnused(folder, await namesIn(folder), before);
      if (await removeIfEmpty(folder)) withFiles.delete(id);
    }
    for (const id of await namesIn(agents)) {
      if (actors.get(id)) continue;
      await removeUnused(join(agents, id), ["stderr.log"], before);
      await removeIfEmpty(join(agents, id));
    }
  }

  async function clearUp(before: number): Promise<void> {
    transaction.atomically(() => mail.failUnaddressed());
    environments.forgetIdle(
      (owner) => actors.get(owner)?.ended === false || actors.groupSize(groupOf.workspace(owner)) > 0,
    );
    await clearAgentFolders(before);
    for (const folder of [join(paths.state, "uploads"), join(paths.logs, "set-up")]) {
      await removeUnused(folder, await namesIn(folder), before);
    }
  }

  const rules = { isNeeded: () => neededNow(core, subagents), clearUp };
  return { retention: keepDays === null ? {} : new Retention(runtime, rules, keepDays) };
}
