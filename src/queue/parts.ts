import type { AutoMode } from "../../actors/auto/auto-mode.ts";
import type { Asks } from "../../actors/queue/asks.ts";
import type { Items } from "../../actors/queue/items.ts";
import type { Listing } from "../../actors/queue/listing.ts";

export interface Queue {
  items: Items;
  listing: Listing;
  /** `boss_ask` and pi's dialogs. */
  asks: Asks;
  auto: AutoMode;
}
