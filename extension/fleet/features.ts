import type { Feature } from "../membership.ts";

export const fleetFeatures: readonly Feature[] = [];
