import { inviteMs, mailMs } from "../../machines/link/limits.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type Header, parseEnvelope } from "../link/crypto/envelope.ts";
import { extended } from "../link/crypto/roster.ts";
import type { Request } from "./frames.ts";
import type { Metrics } from "./metrics.ts";
import type { Quotas } from "./quotas.ts";
import type { Room } from "./room.ts";

/** An authenticated member, and what its requests work on. */
export interface Desk {
  device: string;
  room: Room;
  quotas: Quotas;
  metrics: Metrics;
}

const megabytes = (bytes: number): number => Number((bytes / 1024 / 1024).toPrecision(3));
const outrun = (): Refusal => new Refusal("fork", "the roster has changed meanwhile");

function headerOf({ device, room }: Desk, envelope: Buffer): Header {
  const { header } = parseEnvelope(envelope);
  if (header.team !== room.team || header.from !== device) throw new Refusal("not-yours", "that envelope is not yours");
  return header;
}

async function append({ room }: Desk, entry: Buffer): Promise<void> {
  const before = await room.refresh();
  const { members } = extended(before, entry);
  if (!(await room.store.append(before.hashes.length, entry))) throw outrun();
  await room.refresh();
  for (const device of before.members.keys()) if (!members.has(device)) await room.store.dropMail(device);
}

async function put(desk: Desk, envelopes: Buffer[]): Promise<void> {
  const { device, room, quotas, metrics } = desk;
  let to = "";
  const items = envelopes.map((envelope) => {
    const header = headerOf(desk, envelope);
    to ||= header.to;
    if (header.lane === "live") throw new Refusal("not-stored", "a live envelope is never stored");
    if (header.to !== to) throw new Refusal("mixed", "a batch is for one addressee");
    return { name: `${header.lane}/${header.seq}`, envelope };
  });
  if (!room.roster.members.has(to)) throw new Refusal("no-addressee", "the addressee is not in the team");
  const started = performance.now();
  if (!(await room.store.putMail({ from: device, to, expiresAt: Date.now() + mailMs, items }, quotas.mailBytes))) {
    throw new Refusal("quota", `the team's stored mail would exceed its quota of ${megabytes(quotas.mailBytes)} MB`);
  }
  metrics.putSeconds.observe((performance.now() - started) / 1000);
  metrics.count("stored", items);
}

async function invite({ device, room, quotas }: Desk, slot: string): Promise<void> {
  if (room.roster.members.get(device)?.role !== "admin") throw new Refusal("not-admin", "only an admin may invite");
  if ((await room.store.invites(Date.now())).length >= quotas.openInvites) {
    throw new Refusal("invites", `a team has at most ${quotas.openInvites} open invites. Cancel some`);
  }
  await room.store.addInvite({ slot, inviter: device, expiresAt: Date.now() + inviteMs });
}

async function uninvite({ device, room }: Desk, slot: string): Promise<void> {
  const invites = await room.store.invites(Date.now());
  if (!invites.some((open) => open.slot === slot && open.inviter === device)) return;
  await room.store.endInvite(slot);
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
  const { room, quotas, metrics } = desk;
  const { from, to } = headerOf(desk, envelope);
  if (room.count("live", 1) > quotas.livePerSecond) metrics.count("live_dropped", [{ envelope }]);
  else room.store.shout({ type: "live", from, to, envelope });
}
