import type { Feature } from "../membership.ts";

export const queueFeatures: readonly Feature[] = [];
