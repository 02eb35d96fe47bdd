import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { outsiderToken, tokenVariable } from "../src/protocol/environment.ts";
import { staysOut } from "../src/protocol/stays-out.ts";
import { sayQuit } from "./farewell.ts";
import type { Membership } from "./membership.ts";
import { processFacts } from "./process-facts.ts";

/** From the header, a session file's first line. */
async function folderOf(sessionFile: string): Promise<string | undefined> {
  const input = createReadStream(sessionFile);
  try {
    for await (const line of createInterface({ input })) return JSON.parse(line).cwd;
    return undefined;
  } finally {
    input.destroy();
  }
}

/**
 * Call as pi leaves a session for another. If that one stays out of the net, no hello will tell the server of the
 * change, and the actor would be `away` for as long as this pi lives.
 */
export async function stepOutIfIgnored(membership: Membership, resumed: string | undefined): Promise<void> {
  const { context, paths } = membership;
  const cwd = (resumed && (await folderOf(resumed).catch(() => undefined))) || context.cwd;
  if (processFacts.launch || !staysOut(paths, { cwd, oneShot: false })) return;
  await sayQuit(membership, { switched: true });
  process.env[tokenVariable] = outsiderToken;
  processFacts.profile = undefined;
}
