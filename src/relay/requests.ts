import { inviteMs, mailMs } from "../../machines/link/limits.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type Header, parseEnvelope } from "../link/crypto/envelope.ts";
import { extended } from "../link/crypto/roster.ts";
import type { Request } from "./frames.ts";
import type { Quotas } from "./quotas.ts";
import type { Room } from "./room.ts";
import type { RelayStore } from "./store.ts";

/** An authenticated member, and what its requests work on. */
export interface Desk {
  device: string;
  room: Room;
  store: RelayStore;
  quotas: Quotas;
}

const megabytes = (bytes: number): number => Number((bytes / 1024 / 1024).toPrecision(3));
const outrun = (): Refusal => new Refusal("fork", "the roster has changed meanwhile");

function headerOf({ device, room }: Desk, envelope: Buffer): Header {
  const { header } = parseEnvelope(envelope);
  if (header.team !== room.team || header.from !== device) throw new Refusal("not-yours", "that envelope is not yours");
  return header;
}

async function append({ room, store }: Desk, entry: Buffer): Promise<void> {
  const before = await room.refresh();
  const { members } = extended(before, entry);
  if (!(await store.append(room.team, before.hashes.length, entry))) throw outrun();
  await room.refresh();
  store.publish(room.team, { type: "roster" });
  for (const device of before.members.keys()) if (!members.has(device)) await store.dropMail(room.team, device);
}

async function put(desk: Desk, envelopes: Buffer[]): Promise<void> {
  const { room, store, quotas } = desk;
  const expiresAt = Date.now() + mailMs;
  const mail = envelopes.map((envelope) => {
    const { from, to, lane, seq } = headerOf(desk, envelope);
    if (lane === "live") throw new Refusal("not-stored", "a live envelope is never stored");
    if (!room.roster.members.has(to)) throw new Refusal("no-addressee", "the addressee is not in the team");
    return { from, to, name: `${lane}/${seq}`, envelope, expiresAt };
  });
  if (!(await store.putMail(room.team, mail, quotas.mailBytes))) {
    throw new Refusal("quota", `the team's stored mail would exceed its quota of ${megabytes(quotas.mailBytes)} MB`);
  }
  for (const to of new Set(mail.map((item) => item.to))) store.publish(room.team, { type: "mail", to });
}

async function invite({ device, room, store, quotas }: Desk, slot: string): Promise<void> {
  if (room.roster.members.get(device)?.role !== "admin") throw new Refusal("not-admin", "only an admin may invite");
  if ((await store.invites(room.team, Date.now())).length >= quotas.openInvites) {
    throw new Refusal("invites", `a team has at most ${quotas.openInvites} open invites. Cancel some`);
  }
  await store.addInvite(room.team, { slot, inviter: device, expiresAt: Date.now() + inviteMs });
}

async function uninvite({ device, room, store }: Desk, slot: string): Promise<void> {
  const invites = await store.invites(room.team, Date.now());
  if (!invites.some((open) => open.slot === slot && open.inviter === device)) return;
  await store.endInvite(room.team, slot);
  store.publish(room.team, { type: "invites" });
}

/** Resolves once the request has taken effect durably. */
export async function serveRequest(desk: Desk, request: Request): Promise<void> {
  const { perSecond } = desk.quotas;
  if (desk.room.count("stored", request.type === "put" ? request.envelopes.length : 1) > perSecond) {
    throw new Refusal("too-fast", `the team is over its quota of ${perSecond} envelopes a second`);
  }
  if (request.type === "put") return put(desk, request.envelopes);
  if (request.type === "append") return append(desk, request.entry);
  return (request.type === "invite" ? invite : uninvite)(desk, request.slot);
}

export function passOn(desk: Desk, envelope: Buffer): void {
  const { to } = headerOf(desk, envelope);
  if (desk.room.count("live", 1) <= desk.quotas.livePerSecond)
    desk.store.publish(desk.room.team, { type: "live", to, envelope });
}
