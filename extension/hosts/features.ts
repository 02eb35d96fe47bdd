import type { Feature } from "../membership.ts";

export const hostsFeatures: readonly Feature[] = [];
