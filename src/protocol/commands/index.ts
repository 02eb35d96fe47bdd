import { actorCommands } from "./actor.ts";
import { agentCommands } from "./agent.ts";
import { autoCommands } from "./auto.ts";
import { backupCommands } from "./backup.ts";
import { boardCommands } from "./board.ts";
import { boxCommands } from "./box.ts";
import { claimsCommands } from "./claims.ts";
import { claudeCommands } from "./claude.ts";
import { commsCommands } from "./comms.ts";
import { doctorCommands } from "./doctor.ts";
import { headCommands } from "./head.ts";
import { hostsCommands } from "./hosts.ts";
import { linkCommands } from "./link.ts";
import { mailCommands } from "./mail.ts";
import { memoryCommands } from "./memory.ts";
import { openingCommands } from "./opening.ts";
import { operateCommands } from "./operate.ts";
import { pageCommands } from "./page.ts";
import { procsCommands } from "./procs.ts";
import { queueCommands } from "./queue.ts";
import { reaperCommands } from "./reaper.ts";
import { serverCommands } from "./server.ts";
import { sessionCommands } from "./session.ts";
import { slotsCommands } from "./slots.ts";
import { spendCommands } from "./spend.ts";
import { stashCommands } from "./stash.ts";
import { subagentCommands } from "./subagent.ts";
import { towerCommands } from "./tower.ts";
import { trainCommands } from "./train.ts";
import { transcriptCommands } from "./transcript.ts";

/** The one command table. Doors import only its types; they get its content from the manifest. */
export const commands = {
  ...serverCommands,
  ...backupCommands,
  ...pageCommands,
  ...agentCommands,
  ...actorCommands,
  ...mailCommands,
  ...sessionCommands,
  ...subagentCommands,
  ...hostsCommands,
  ...openingCommands,
  ...stashCommands,
  ...doctorCommands,
  ...towerCommands,
  ...headCommands,
  ...memoryCommands,
  ...claimsCommands,
  ...boardCommands,
  ...trainCommands,
  ...transcriptCommands,
  ...commsCommands,
  ...queueCommands,
  ...autoCommands,
  ...claudeCommands,
  ...linkCommands,
  ...boxCommands,
  ...operateCommands,
  ...procsCommands,
  ...slotsCommands,
  ...reaperCommands,
  ...spendCommands,
};

export type Commands = typeof commands;
export type CommandName = keyof Commands;
