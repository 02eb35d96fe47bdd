import type { BossLineHook } from "../boss-command.ts";

export const linkBossLines: readonly BossLineHook[] = [];
