import { setImmediate as tick } from "node:timers/promises";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { linkCharts } from "../../machines/link/charts.ts";
import { Channels } from "../../src/link/channels.ts";
import { parseInvitation } from "../../src/link/crypto/invitation.ts";
import { Device } from "../../src/link/device.ts";
import { Invites } from "../../src/link/invites.ts";
import { Sightings } from "../../src/link/sightings.ts";
import { Teams } from "../../src/link/teams.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { Changes } from "../support/changes.ts";

/** A computer's link in this process, which carries notes. Its waits for a receipt end only when its clock is moved. */
export function linkEnd(changes = new Changes()) {
  const { open, clock } = bareRuntime(linkCharts);
  const runtime = open();
  const device = new Device(runtime);
  const teams = new Teams(runtime, device);
  const [invites, sightings] = [new Invites(runtime, device, teams), new Sightings(runtime, teams)];
  const end = { id: device.identity.id, clock, teams, invites, got: [], confirmed: [], outages: 0 };
  const note = (list, text) => runtime.transaction.afterCommit(() => list.push(text) && changes.notify());
  const post = new Channels(runtime, teams, sightings).carry({
    name: "note",
    schema: z.string(),
    receive: (_, text) => note(end.got, text),
    isStillDue: (_, text) => text === "vital",
    received: (text) => note(end.confirmed, text),
  });
  sightings.onChange(() => changes.notify());
  runtime.transaction.onCommit(() => changes.notify());
  teams.news.on("offline", () => end.outages++);
  runtime.start();
  const team = () => teams.list()[0];
  onTestFinished(() => {
    team()?.line.close();
    return runtime.transaction.committed();
  });
  return Object.assign(end, {
    team,
    join: (invite) => teams.join(parseInvitation(invite), "/app"),
    sees: (other) => sightings.isOnline(team(), other.id),
    alarms: () => team().actor.context.alarms.map(({ code }) => code),
    send: (to, text) => runtime.transaction.atomically(() => post({ team: team().id, device: to.id }, text)),
    /** For an admin. The relay answers writes in order, so all that this end has put by now is answered too. */
    async roundTrip() {
      await runtime.transaction.committed();
      await tick();
      await team().line.request({ type: "invite", slot: "0".repeat(32) });
    },
  });
}

/** Two ends in one team, which Ann founded. */
export async function linkEnds(relay) {
  const changes = new Changes();
  const [ann, bob] = [linkEnd(changes), linkEnd(changes)];
  await ann.teams.create(relay.origin, "/app", await relay.quickToken());
  await bob.join((await ann.invites.make(ann.team(), bob.id)).invite);
  await changes.until(() => ann.sees(bob) && bob.sees(ann));
  return { ann, bob, until: (look) => changes.until(look) };
}
