import { operateHandlers } from "../server/commands/operate.ts";
import type { Net } from "../server/net.ts";
import { Audit } from "./audit.ts";
import { detour } from "./detour.ts";
import { Escapes } from "./escapes.ts";
import { Remotes } from "./remotes.ts";
import { OperateSessions } from "./sessions.ts";
import { type Carrier, type ToBox, type ToController, toBoxSchema, toControllerSchema } from "./signals.ts";

export interface OperateParts {
  audit: Audit;
  escapes: Escapes;
  sessions: OperateSessions;
  remotes: Remotes;
}

export function wireOperate(net: Net): OperateParts {
  const { sightings } = net.link;
  const toBox: Carrier<ToBox> = sightings.carry({
    name: "operate",
    schema: toBoxSchema,
    isQuiet: true,
    receive: (team, device, signal) => sessions.hear(team, device, signal),
  });
  const toController: Carrier<ToController> = sightings.carry({
    name: "operated",
    schema: toControllerSchema,
    isQuiet: true,
    receive: (team, device, signal) => remotes.hear(team, device, signal),
  });
  const sessions = new OperateSessions(net, toController);
  const remotes = new Remotes(net, toBox);
  net.dispatcher.detour = detour(net, remotes);
  net.dispatcher.handle(operateHandlers(net));
  const escapes = new Escapes(net.core.runtime, net.box.access.isBox);
  return { audit: new Audit(net.core.runtime), escapes, sessions, remotes };
}
