import { join } from "node:path";
import { commsHandlers } from "../server/commands/comms.ts";
import type { Net } from "../server/net.ts";
import { Uploads } from "./uploads.ts";

export interface CommsParts {
  uploads: Uploads;
}

export function wireComms({ core, paths, dispatcher }: Net): CommsParts {
  const uploads = new Uploads(join(paths.state, "uploads"));
  dispatcher.handle(commsHandlers(core.runtime.actors, uploads));
  return { uploads };
}
