import type { Feature } from "../membership.ts";
import { offerBossAsk } from "./boss-ask.ts";
import { shareDialogs } from "./dialogs.ts";

export const queueFeatures: readonly Feature[] = [(membership) => offerBossAsk(membership, shareDialogs(membership))];
