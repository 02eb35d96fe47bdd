import type { Feature } from "../membership.ts";

export const trainFeatures: readonly Feature[] = [];
