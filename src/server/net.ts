import type { Core } from "../../actors/core.ts";
import type { Sessions } from "../../actors/session/sessions.ts";
import type { Subagents } from "../../actors/subagent/subagents.ts";
import type { BoxParts } from "../box/wire.ts";
import type { ClaimsParts } from "../claims/wire.ts";
import type { ClaudeParts } from "../claude/wire.ts";
import type { CommsParts } from "../comms/wire.ts";
import type { FleetParts } from "../fleet/wire.ts";
import type { HostsParts } from "../hosts/wire.ts";
import type { PiCommand } from "../launch/pi-command.ts";
import type { LinkParts } from "../link/wire.ts";
import type { OperateParts } from "../operate/wire.ts";
import type { PageListener } from "../page/page-listener.ts";
import type { Paths } from "../protocol/paths.ts";
import type { QueueParts } from "../queue/wire.ts";
import type { GitWorktrees } from "../subagent/worktrees.ts";
import type { TowerParts } from "../tower/wire.ts";
import type { TrainParts } from "../train/wire.ts";
import type { Config } from "./config.ts";
import type { Dispatcher } from "./dispatcher.ts";
import type { Tokens } from "./tokens.ts";

/** What exists before any subject is wired. */
export interface Spine {
  core: Core;
  config: Config;
  paths: Paths;
  /** The folder of the built package. */
  dist: string;
  tokens: Tokens;
  piCommand: PiCommand;
  dispatcher: Dispatcher;
  page: PageListener;
  worktrees: GitWorktrees;
  sessions: Sessions;
  subagents: Subagents;
}

/**
 * What `main.ts` hands to each subject's `wire` function. Subjects use each other in both directions,
 * so read another's parts when they are needed, and not while wiring.
 */
export interface Net extends Spine {
  hosts: HostsParts;
  tower: TowerParts;
  claims: ClaimsParts;
  train: TrainParts;
  queue: QueueParts;
  claude: ClaudeParts;
  link: LinkParts;
  fleet: FleetParts;
  comms: CommsParts;
  operate: OperateParts;
  box: BoxParts;
}
