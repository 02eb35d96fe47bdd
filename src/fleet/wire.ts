import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Subject } from "../../actors/core.ts";
import { Holds } from "../../actors/fleet/holds.ts";
import { stayAwakeForWork } from "../../actors/fleet/wakefulness.ts";
import { Procs } from "../../actors/procs/procs.ts";
import { reapPanes } from "../../actors/reaper/panes.ts";
import { Reaper, type Reaping } from "../../actors/reaper/reaper.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { Slots } from "../../actors/slots/slots.ts";
import { Breakers } from "../../actors/spend/breakers.ts";
import { Budgets } from "../../actors/spend/budgets.ts";
import { Ledger } from "../../actors/spend/ledger.ts";
import { Limits } from "../../actors/spend/limits.ts";
import { Spend } from "../../actors/spend/spend.ts";
import { Stalls } from "../../actors/stall/stalls.ts";
import type { Spender } from "../../machines/spend/ledger.ts";
import { platform } from "../procs/platform.ts";
import { processes } from "../procs/processes.ts";
import { tokenVariable } from "../protocol/environment.ts";
import { givenBackFile, slotVariable } from "../protocol/fleet-names.ts";
import { Furnisher } from "../reaper/furnisher.ts";
import { gitReaping } from "../reaper/git-reaping.ts";
import { procsHandlers } from "../server/commands/procs.ts";
import { reaperHandlers } from "../server/commands/reaper.ts";
import { slotsHandlers } from "../server/commands/slots.ts";
import { spendHandlers } from "../server/commands/spend.ts";
import type { Net } from "../server/net.ts";
import { readCharges } from "../spend/read-charges.ts";
import { readClaudeCharges } from "../spend/read-claude-charges.ts";
import { markHolds } from "./mark-holds.ts";
import { type Outfit, outfitAgents } from "./outfit.ts";

export type FleetParts = {
  procs: Procs;
  slots: Slots;
  reaping: Reaping & Subject;
  reaper: Reaper;
  spend: Spend;
  budgets: Budgets;
  holds: Holds & Subject;
  stalls: Stalls;
  limits: Limits & Subject;
  outfit: Outfit & Subject;
  wakefulness: Subject;
  holdMarker: Subject;
};

function wireSlots({ core, config, paths, tokens }: Net, procs: Procs): Slots {
  const variables = (slot: string, token?: string): Record<string, string> => ({
    [slotVariable]: tokens.issue(slot),
    ...(token && { [tokenVariable]: token }),
  });
  const wasGivenBack = (slot: string): boolean => existsSync(givenBackFile(paths, slot));
  const forget = (slot: string): void => rmSync(givenBackFile(paths, slot), { force: true });
  return new Slots(core, procs, { variables, wasGivenBack, forget }, config.slots.max);
}

function launchersAbove(net: Net, launcher: string | null, seen: string[] = []): string[] {
  const { position, parent } = net.core.runtime.actors.get(launcher ?? "")?.about ?? {};
  if (position !== "subagent" || !parent || seen.includes(parent)) return seen;
  return launchersAbove(net, parent, [...seen, parent]);
}

function spenderOf(net: Net, agent: Actor): Spender {
  const { id, about } = (agent.about.actsFor && net.core.runtime.actors.get(agent.about.actsFor)) || agent;
  const { name, parent, tab, workspace, position } = about;
  const isSession = position === "member" || position === "main";
  const launched = !isSession || net.hosts.openings.wasOpenedByTower(id);
  const spender = { agent: id, name, parent, tab, workspace, task: agent.about.task, launched };
  const forebears = launchersAbove(net, parent);
  return forebears.length > 0 ? { ...spender, forebears } : spender;
}

export function wireFleet(net: Net): FleetParts {
  const { core, config, paths, tokens, worktrees } = net;
  const { runtime } = core;
  const procs = new Procs(runtime, processes, tokens);
  const slots = wireSlots(net, procs);

  const furnisher = new Furnisher(runtime, slots, { ...config.worktrees, logs: join(paths.logs, "set-up") });
  worktrees.furnish = (...args) => furnisher.furnish(...args);
  worktrees.patienceMs = Math.ceil(config.worktrees.setupMinutes * 60_000);
  const reaping = gitReaping(runtime.actors, worktrees, furnisher);
  const reaper = new Reaper(runtime, reaping, config.reaper);
  reapPanes(runtime, (pane) => net.hosts.paneLauncher.close(pane), config.reaper.paneMinutes);

  const spender = (agent: Actor): Spender => spenderOf(net, agent);
  const warnings = net.queue.items.topic("budget-warning", () => {});
  const ledger = new Ledger(runtime);
  const budgets = new Budgets(core, ledger, config.budget, {
    raise: (key, text) => warnings.raise({ key, text, actor: null, kind: "failed" }),
    withdraw: (key) => warnings.withdraw(key),
  });
  const spend = new Spend(runtime, {
    ledger,
    budgets,
    spenderOf: spender,
    readers: { pi: readCharges, claude: readClaudeCharges },
  });
  const holds = new Holds(core, spender);
  net.tower.runs.holdWhile((id) => holds.reasonFor(id) !== null);
  holds.onChange(() => net.tower.runs.schedule());
  holds.onChange(() => net.claude.courier.offerAll());
  const holdMarker = markHolds(runtime, holds, paths);
  const limits = new Limits(runtime, config.usageLimits);
  new Breakers(core, config.breakers);

  const stalls = new Stalls(core, {
    settings: config.stalls,
    holds,
    procs,
    slots,
    pulseOfClaude: (id) => net.claude.pulses.take(id),
    hasTower: (workspace) => net.tower.towers.find(workspace) !== undefined,
    tellTower: (workspace, text) => void net.tower.towers.wake(workspace, text),
  });
  const wakefulness = stayAwakeForWork(runtime, {
    isAutoOn: () => config.keepAwake && net.queue.auto.isOn(),
    isChecking: () => slots.all().length > 0,
    keepAwake: platform.awakeSwitch(() => runtime.log.warn({}, "could not keep the computer awake")),
  });

  const outfit = outfitAgents(core, furnisher, config.slots.heavy);
  net.dispatcher.handle({
    ...procsHandlers(core, procs),
    ...slotsHandlers(core, slots, tokens),
    ...reaperHandlers(core, reaper, procs),
    ...spendHandlers(core, { spend, budgets, holds, limits, stalls, outfit }, net.hosts.absentees),
  });
  return { procs, slots, reaping, reaper, spend, budgets, holds, stalls, limits, outfit, wakefulness, holdMarker };
}
