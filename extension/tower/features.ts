import { printable } from "../../src/protocol/printable.ts";
import type { Feature, Membership } from "../membership.ts";
import { guardRun } from "./guard-run.ts";
import { searchByServer } from "./search-by-server.ts";
import { standBy } from "./stand-by.ts";

function showAnswers(membership: Membership): void {
  membership.onPush("answer", (text) => membership.context.ui.notify(printable(text), "info"));
}

export const towerFeatures: readonly Feature[] = [showAnswers, standBy, guardRun, searchByServer];
