import type { Feature } from "../membership.ts";
import { searchOnlyTracked } from "./tracked-searches.ts";

export const linkFeatures: readonly Feature[] = [searchOnlyTracked];
