import type { Feature } from "../membership.ts";

export const claimsFeatures: readonly Feature[] = [];
