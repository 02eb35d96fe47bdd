import type { Grant } from "../../actors/box/ports.ts";
import type { Address } from "../../actors/link/ports.ts";
import type { Standing } from "../../machines/operate/session.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Net } from "../server/net.ts";

/** Reads the policy and the roster now. There is a grant only for a device that may operate. */
export function standingOf({ box }: Net, controller: Address): { grant: Grant | null; facts: Standing } {
  const grant = box.access.grantOf(controller);
  const barred = (reason: string, isMember = true): { grant: null; facts: Standing } => ({
    grant: null,
    facts: { barred: reason, isMember, rights: null },
  });
  if (grant instanceof Refusal) return barred(grant.message, grant.code !== "not-in-team");
  if (grant.operates === "nothing") return barred("the box's policy does not let this computer operate it.");
  const rights = `operates ${grant.operates}${grant.isAdmin ? ", admin" : ""}; dispatches into ${grant.folders.join(", ") || "nothing"}`;
  return { grant, facts: { barred: null, isMember: true, rights } };
}
