import type { Feature } from "../membership.ts";

export const towerFeatures: readonly Feature[] = [];
