import { existsSync } from "node:fs";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { outsiderToken, tokenVariable } from "../src/protocol/environment.ts";
import { holdMarker } from "../src/protocol/hold-marker.ts";
import { isOnAgentsAccount } from "../src/protocol/one-shot.ts";
import { statePaths } from "../src/protocol/paths.ts";
import { staysOut } from "../src/protocol/stays-out.ts";
import { ActivityReporter } from "./activity.ts";
import { registerBossCommand } from "./boss-command.ts";
import { claimsFeatures } from "./claims/features.ts";
import { connect } from "./connect.ts";
import { prepareFarewell } from "./farewell.ts";
import { fleetFeatures } from "./fleet/features.ts";
import { accountToAgent } from "./fleet/one-shot.ts";
import { showFooter } from "./footer.ts";
import { hostsFeatures } from "./hosts/features.ts";
import { Inbox } from "./inbox.ts";
import { type Feature, Membership } from "./membership.ts";
import { processFacts } from "./process-facts.ts";
import { queueFeatures } from "./queue/features.ts";
import { capErrorFile, putSbOnPath } from "./shell.ts";
import { stepOutIfIgnored } from "./step-out.ts";
import { streamWhenWatched } from "./streaming.ts";
import { offerTools } from "./tools.ts";
import { towerFeatures } from "./tower/features.ts";
import { packUnread, takeUnreadAlong } from "./unread.ts";

const features: readonly Feature[] = [
  offerTools,
  showFooter,
  takeUnreadAlong,
  putSbOnPath,
  capErrorFile,
  streamWhenWatched,
  ...hostsFeatures,
  ...towerFeatures,
  ...claimsFeatures,
  ...queueFeatures,
  ...fleetFeatures,
];

/** A thin client: it reports, asks and injects. Its start never waits for the server. */
export default function strawBoss(pi: ExtensionAPI): void {
  if (processFacts.owner !== import.meta.url) return;
  let session: { membership: Membership; inbox: Inbox; farewell(): Promise<void> } | undefined;
  registerBossCommand(pi, () => session?.membership);

  pi.on("session_start", ({ reason }, context) => {
    process.env[tokenVariable] ||= outsiderToken;
    const paths = statePaths();
    const oneShot = context.mode !== "tui" && context.mode !== "rpc";
    if (oneShot && !processFacts.launch && isOnAgentsAccount(paths, context.cwd)) accountToAgent(pi, context, paths);
    if (session || (!processFacts.launch && staysOut(paths, { cwd: context.cwd, oneShot }))) return;
    const membership = new Membership(pi, context, paths, reason);
    membership.mayBeHeld = reason === "startup" && existsSync(holdMarker(paths)) && !membership.line.isStopped();
    const inbox = new Inbox(membership, new ActivityReporter(membership));
    session = { membership, inbox, farewell: prepareFarewell(membership) };
    for (const feature of features) feature(membership);
    connect(membership, { isStartup: reason === "startup" });
  });

  pi.on("session_shutdown", async ({ reason, targetSessionFile }) => {
    const ending = session;
    session = undefined;
    ending?.inbox.confirm();
    if (ending && (reason === "new" || reason === "fork")) packUnread(ending.membership);
    if (reason === "quit") await ending?.farewell();
    else if (ending) await stepOutIfIgnored(ending.membership, reason === "resume" ? targetSessionFile : undefined);
    ending?.membership.end();
  });
}
