import type { Feature } from "../membership.ts";
import { showDialogsInHerdr } from "./herdr-blocked.ts";
import { serveNeighbours } from "./neighbours.ts";

export const hostsFeatures: readonly Feature[] = [serveNeighbours, showDialogsInHerdr];
