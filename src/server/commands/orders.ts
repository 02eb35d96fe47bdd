import { hash } from "node:crypto";
import type { Caller } from "../handler.ts";
import type { Net } from "../net.ts";

/** The same for an order that is given again, as by a run after a crash. */
export const keyOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts), "base64url");

/** For a tower's order: whether this is a box, and the tower is in no conversation with the boss. */
export const isUnattendedBox = ({ box, tower }: Net, { actor }: Caller): boolean =>
  box.access.isBox && tower.runs.get(actor?.id)?.context.kind !== "conversation";
