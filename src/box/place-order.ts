import { realpath } from "node:fs/promises";
import { posix, relative, sep } from "node:path";
import type { Dispatches } from "../../actors/box/dispatches.ts";
import { isPlainFolder } from "../../actors/box/parcels.ts";
import type { Contact } from "../../actors/link/ports.ts";
import type { Environment } from "../../actors/presence/ports.ts";
import { roomText } from "../../machines/box/texts.ts";
import type { Order } from "../../machines/box/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import { commitOf, tryGit } from "../git/git.ts";
import { locateRepository } from "../git/locate-repository.ts";
import { findContact } from "../link/find.ts";
import type { Team } from "../link/team.ts";
import type { Teams } from "../link/teams.ts";
import type { Adverts } from "./adverts.ts";
import { Remote } from "./remote.ts";

export interface Source extends Pick<Order, "repository" | "folder" | "base"> {
  team: Team;
  /** The main checkout on this computer. */
  main: string;
}

/** The code that a unit starts from. Refused unless the box can get it from the remote. */
export async function sourceAt(
  teams: Teams,
  cwd: string,
  { commit = "HEAD", folder: typed = "." }: { commit?: string | undefined; folder?: string | undefined },
  env: Environment,
  cancelled: AbortSignal,
): Promise<Source> {
  const found = await realpath(cwd).then(locateRepository, () => null);
  if (!found) throw new Refusal("no-repository", `${cwd} is in no git repository. Run this in one, or pass --repo.`);
  const { main, checkout } = found;
  const team = teams.covering(main);
  if (!team) throw new Refusal("no-team", `${main} is in no team's project. See: sb link`);
  const base = await commitOf(checkout, commit);
  if (!base) throw new Refusal("unknown-commit", `${commit} is no commit in ${checkout}.`);
  const repository = relative(team.folder, main).replaceAll(sep, "/") || ".";
  const folder = posix.normalize(typed).replace(/(?<=.)\/$/, "");
  const kindOf = async (): Promise<string> =>
    (await tryGit(main, ["cat-file", "-t", `${base}:${folder === "." ? "" : folder}`])).stdout.trim();
  if (![repository, folder].every(isPlainFolder) || (await kindOf()) !== "tree")
    throw new Refusal("bad-folder", `${typed} is no folder of that commit. Give one from the repository's top.`);
  if (!(await (await Remote.of(main, env, cancelled)).has(base))) {
    const cause = `${commit} (${base.slice(0, 10)}) is not pushed, so a box cannot get it`;
    throw new Refusal("unpushed", `${cause}. Push it, or name a pushed commit.`);
  }
  return { team, main, repository, folder, base };
}

/**
 * The box that is named, where the unit may have to queue. Else, of those that an admin invited as boxes, the one with
 * the most room, then the least load.
 */
export function chooseBox(
  { teams, adverts, dispatches }: { teams: Teams; adverts: Adverts; dispatches: Dispatches },
  team: Team,
  named: string | undefined,
): Contact {
  const contacts = teams.contactsIn(team);
  const invited = contacts.filter(({ device }) => team.roster.members.get(device)?.asBox);
  const boxes = (named ? [findContact(contacts, named)] : invited).flatMap((contact) => {
    const box = adverts.boxOf(team, contact.device);
    // Its advert cannot yet count what is still on its way there.
    const sent = dispatches
      .living()
      .filter(({ active, context }) => active.has("away.sent") && context.box === contact.device);
    return box ? { contact, box, room: box.free - box.queued - sent.length } : [];
  });
  const willing = boxes.filter(({ box, room }) => box.mayDispatch && (named || room > 0));
  const [best] = willing.sort((a, b) => b.room - a.room || a.box.load - b.box.load);
  if (best) return best.contact;
  if (boxes.length === 0)
    throw new Refusal(
      "no-box",
      `${named ? `${named} is no box, or is offline` : "no device that was invited as a box is online. Name any other with --device"}. See: sb link`,
    );
  const causes = boxes.map(({ contact, box }) => {
    // Not the fault itself: that is the box's own text, and a tower may be reading.
    const cause = box.fault || box.mayDispatch ? roomText(box) : "its policy does not let this computer dispatch";
    return `${contact.name}: ${cause}`;
  });
  const mayQueue = boxes.some(({ box }) => box.mayDispatch);
  throw new Refusal(
    mayQueue ? "no-room" : "not-allowed",
    `${causes.join("; ")}. ${mayQueue ? "Name a box to queue there." : "See: sb link"}`,
  );
}
