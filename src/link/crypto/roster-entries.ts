import * as z from "zod";
import { nameField } from "../../protocol/fields.ts";
import type { Identity } from "./identity.ts";
import { idField, idOf, pack, unpack } from "./packing.ts";
import { decrypt, encrypt, hash, randomBytes, sealFor, sign, unseal } from "./primitives.ts";
import {
  type Change,
  type EntryBody,
  emptyRoster,
  entryHash,
  membersAfter,
  type Roster,
  startsEpoch,
} from "./roster.ts";

const namesSchema = z.object({ team: nameField, devices: z.record(idField, nameField) });
/** What people call the team and its devices. The relay never sees them. */
export type Names = z.output<typeof namesSchema>;

const nothing = Buffer.alloc(0);
const namesKey = (teamKey: Buffer): Buffer => hash("names", [], teamKey);

function signed(author: Identity, roster: Roster, change: Change, names: Names): { entry: Buffer; digest: Buffer } {
  const members = [...membersAfter(roster, author.id, change)];
  const teamKey = randomBytes(32);
  const devices = Object.fromEntries(members.map(([id]) => [id, names.devices[id] ?? id]));
  const epoch = startsEpoch(change) && {
    keys: members.map(([, { keys }]) => sealFor(teamKey, keys.box)),
    names: encrypt(pack({ team: names.team, devices }), nothing, namesKey(teamKey)),
  };
  const previous = roster.hashes.at(-1) ?? null;
  const body = pack({ previous, author: author.id, change, epoch: epoch || null } satisfies EntryBody);
  const digest = entryHash(body);
  return { entry: pack({ body, signature: sign(digest, author.sign) }), digest };
}

export const entryFor = (author: Identity, roster: Roster, change: Change, names: Names): Buffer =>
  signed(author, roster, change, names).entry;

export function foundingEntry(founder: Identity, names: Names): { team: string; entry: Buffer } {
  const { entry, digest } = signed(founder, emptyRoster(""), { type: "found", keys: founder.keys }, names);
  return { team: idOf(digest), entry };
}

/** Team keys are stored nowhere but in the roster, sealed. Throws if this device was not given that epoch's. */
export function teamKeyOf(self: Identity, { epochs }: Roster, epoch: number): Buffer {
  const sealed = epochs[epoch - 1]?.sealedKeys.get(self.id);
  if (!sealed) throw new Error(`no key for epoch ${epoch}`);
  return unseal(sealed, self.box);
}

/** Null if the epoch that began there has none that this device can open. */
function namesSince(self: Identity, roster: Roster, length: number | undefined): Names | null {
  const index = roster.epochs.findIndex(({ since }) => since === length);
  try {
    const key = namesKey(teamKeyOf(self, roster, index + 1));
    return unpack(namesSchema, decrypt(roster.epochs[index]?.names ?? nothing, nothing, key));
  } catch {
    return null;
  }
}

/**
 * Each name as this device was first told it; null unless it is a member. Trust is given by name, so an admin
 * must not be able to swap two names with a later key.
 */
export function namesOf(self: Identity, roster: Roster): Names | null {
  const entered = roster.members.get(self.id)?.since;
  const first = namesSince(self, roster, entered);
  if (!first || !entered) return null;
  const devices = [...roster.members].map(([device, { since }]) => {
    const names = since > entered ? namesSince(self, roster, since) : first;
    return [device, names?.devices[device] ?? device];
  });
  return { team: first.team, devices: Object.fromEntries(devices) };
}
