import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Core } from "../../actors/core.ts";
import { Briefing } from "../../actors/tower/briefing.ts";
import { DeskRuns } from "../../actors/tower/desk-runs.ts";
import { Exchange } from "../../actors/tower/exchange.ts";
import { Head } from "../../actors/tower/head.ts";
import { Memory } from "../../actors/tower/memory.ts";
import type { RunPlace, TowerSettings } from "../../actors/tower/ports.ts";
import { Runs } from "../../actors/tower/runs.ts";
import { Spare } from "../../actors/tower/spare.ts";
import { Towers } from "../../actors/tower/towers.ts";
import { watchSessions } from "../../actors/tower/watch-sessions.ts";
import { checkFolder } from "../launch/check-folder.ts";

/** Node and pi read these once, at their start, so a spare cannot take them on later. */
const readAtStart = /^(NODE_.*|SSL_CERT_.*|OPENSSL_CONF|(HTTPS?|ALL|NO)_PROXY|PI_(OFFLINE|PACKAGE_DIR))$/i;

export interface TowerServices {
  towers: Towers;
  runs: Runs;
  spare: Spare;
  head: Head;
  memory: Memory;
  briefing: Briefing;
  exchange: Exchange;
}

function runPlace({ launcher }: Core, state: string, program: () => string[]): RunPlace {
  return {
    emptyFolder() {
      const folder = join(state, "empty");
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    },
    checkFolder,
    removeFiles: (run) => rm(dirname(launcher.transcriptPath(run)), { recursive: true, force: true }),
    fit({ model, args }, environment) {
      const fixed = Object.entries(environment).filter(([name]) => readAtStart.test(name));
      return hash("sha256", JSON.stringify([program(), model, args, fixed.sort()])).slice(0, 16);
    },
  };
}

export function towerServices(
  core: Core,
  settings: TowerSettings,
  { state, program }: { state: string; program: () => string[] },
): TowerServices {
  const { runtime } = core;
  const place = runPlace(core, state, program);
  const towers = new Towers(core, settings);
  const runs = new Runs(core, settings, place);
  const spare = new Spare(core, runs, settings, place);
  const head = new Head(runtime, towers);
  const memory = new Memory(runtime, towers.conversations);
  const briefing = new Briefing(runtime, towers, memory);
  const deskRuns = new DeskRuns(core, { towers, runs, spare, briefing, head });
  runs.register("event", deskRuns);
  runs.register("conversation", deskRuns);
  watchSessions(runtime, towers);
  return { towers, runs, spare, head, memory, briefing, exchange: new Exchange(core, { towers, runs, head, memory }) };
}
