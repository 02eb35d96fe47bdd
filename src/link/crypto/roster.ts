import * as z from "zod";
import { type TeamRole, teamRoles } from "../../../machines/link/views.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { relayListField } from "../relay-origin.ts";
import { deviceIdOf, type PublicKeys, publicKeysSchema } from "./identity.ts";
import { bytesOf, bytesUpTo, idField, idOf, unpack } from "./packing.ts";
import { hash, isSigned } from "./primitives.ts";

const rosterLimits = { devices: 50, entries: 1000, entryBytes: 32 * 1024 };

const changeSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("found"), keys: publicKeysSchema }),
  z.object({ type: z.literal("add"), keys: publicKeysSchema, slot: idField, asBox: z.boolean().optional() }),
  z.object({ type: z.literal("remove"), device: idField }),
  z.object({ type: z.literal("rotate") }),
  z.object({ type: z.literal("role"), device: idField, role: z.enum(teamRoles) }),
  z.object({ type: z.literal("leave") }),
  z.object({ type: z.literal("relays"), relays: relayListField }),
]);
export type Change = z.output<typeof changeSchema>;

export const entryField = bytesUpTo(rosterLimits.entryBytes);
const entrySchema = z.object({ body: entryField, signature: bytesOf(64) });
const bodySchema = z.object({
  previous: bytesOf(32).nullable(),
  author: idField,
  change: changeSchema,
  /** A new team key, sealed to each member in roster order, and all names encrypted under it. */
  epoch: z.object({ keys: z.array(bytesOf(80)), names: entryField }).nullable(),
});
export type EntryBody = z.output<typeof bodySchema>;

interface Member {
  keys: PublicKeys;
  role: TeamRole;
  /** The roster's length once it was in. A device that comes back is a new member. */
  since: number;
  /** The invite that let it in. */
  slot: string | null;
  /** An admin invited it as a box. Any member can say that it is one. */
  asBox?: boolean;
}

export type Members = ReadonlyMap<string, Member>;

interface Epoch {
  /** The roster's length once it began. */
  since: number;
  sealedKeys: ReadonlyMap<string, Buffer | undefined>;
  names: Buffer;
}

/** A team's history, checked. Devices and the relay apply the same rules, and no device relies on the relay's. */
export interface Roster {
  /** From the hash of the first entry, so no other history can claim it. */
  team: string;
  /** Of each entry, in order. */
  hashes: readonly Buffer[];
  members: Members;
  /** The roster's length when each former member went. */
  departed: ReadonlyMap<string, number>;
  /** Epoch n is at index n - 1. */
  epochs: readonly Epoch[];
  /** A device that left still knows the key, until an admin rotates it. */
  stale: boolean;
  /** The addresses that an admin last gave the team, and the roster's length then. */
  moved: { relays: string; since: number } | null;
}

export const entryHash = (body: Buffer): Buffer => hash("roster", [body]);
export const startsEpoch = ({ type }: Change): boolean => type !== "role" && type !== "leave" && type !== "relays";

export function emptyRoster(team: string): Roster {
  return { team, hashes: [], members: new Map(), departed: new Map(), epochs: [], stale: false, moved: null };
}

const invalid = (cause: string): Refusal => new Refusal("bad-entry", cause);

/** Who is in the team after a change. Throws if its author may not make it. */
export function membersAfter({ members, hashes, stale }: Roster, author: string, change: Change): Members {
  const since = hashes.length + 1;
  if ((change.type === "found") !== (since === 1)) throw invalid("a team is founded once, by its first entry");
  if (change.type === "found") {
    return new Map([[deviceIdOf(change.keys), { keys: change.keys, role: "admin", since, slot: null }]]);
  }
  if (change.type !== "leave" && members.get(author)?.role !== "admin") throw invalid("only an admin may do that");
  const shutsOut = change.type === "remove" || change.type === "leave" || (change.type === "rotate" && stale);
  if (since > rosterLimits.entries && !shutsOut) {
    throw invalid(`the roster is full (${rosterLimits.entries} changes). Create a new team`);
  }
  const after = new Map(members);
  if (change.type === "add") {
    const device = deviceIdOf(change.keys);
    if (members.has(device)) throw invalid("that device is in the team already");
    if (members.size >= rosterLimits.devices) throw invalid(`a team has at most ${rosterLimits.devices} devices`);
    after.set(device, {
      keys: change.keys,
      role: "member",
      since,
      slot: change.slot,
      ...(change.asBox && { asBox: true }),
    });
  } else if (change.type !== "rotate" && change.type !== "relays") {
    const device = change.type === "leave" ? author : change.device;
    const member = members.get(device);
    if (!member) throw invalid("that device is not in the team");
    if (change.type === "remove" && device === author) throw invalid("a device leaves; it does not remove itself");
    if (change.type === "role") after.set(device, { ...member, role: change.role });
    else after.delete(device);
  }
  if (after.size > 0 && !after.values().some(({ role }) => role === "admin")) throw invalid("a team needs an admin");
  return after;
}

/** The roster with one more entry. Throws unless that follows its head, and is signed by one who may make it. */
export function extended(roster: Roster, entry: Buffer): Roster {
  const { body, signature } = unpack(entrySchema, entry);
  const { previous, author, change, epoch } = unpack(bodySchema, body);
  const digest = entryHash(body);
  const head = roster.hashes.at(-1);
  if (head ? !previous?.equals(head) : idOf(digest) !== roster.team) {
    throw new Refusal("fork", "the entry does not follow the roster's last one");
  }
  const members = membersAfter(roster, author, change);
  const signer = (head ? roster.members : members).get(author);
  if (!signer || !isSigned(digest, signature, signer.keys.sign)) throw invalid("its signature is wrong");
  if (epoch?.keys.length !== (startsEpoch(change) ? members.size : undefined)) throw invalid("its keys do not fit");
  const hashes = [...roster.hashes, digest];
  const gone = roster.members.keys().filter((device) => !members.has(device));
  const sealedKeys = new Map(members.keys().map((device, index) => [device, epoch?.keys[index]]));
  return {
    team: roster.team,
    hashes,
    members,
    departed: new Map([...roster.departed, ...gone.map((device) => [device, hashes.length] as const)]),
    epochs: epoch ? [...roster.epochs, { since: hashes.length, sealedKeys, names: epoch.names }] : roster.epochs,
    stale: !epoch && (roster.stale || change.type === "leave"),
    moved: change.type === "relays" ? { relays: change.relays, since: hashes.length } : roster.moved,
  };
}
