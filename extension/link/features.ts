import type { Feature } from "../membership.ts";

export const linkFeatures: readonly Feature[] = [];
