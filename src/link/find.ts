import type { Contact } from "../../actors/link/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Team } from "./team.ts";

const shortestPrefix = 6;

interface Named {
  id: string;
  name: string;
}

/** A teammate can pick a name that looks like another's id, or an id that starts like another's name. */
function matching<Item>(items: readonly Item[], who: string, named: (item: Item) => Named): Item[] {
  const wanted = who.toLowerCase();
  const fits = ({ id, name }: Named): boolean =>
    name.toLowerCase() === wanted || (wanted.length >= shortestPrefix && id.startsWith(wanted));
  const exact = items.filter((item) => named(item).id === wanted);
  return exact.length > 0 ? exact : items.filter((item) => fits(named(item)));
}

function theOne<Item>(
  what: string,
  items: readonly Item[],
  who: string | undefined,
  named: (item: Item) => Named,
): Item {
  const found = who === undefined ? items : matching(items, who, named);
  const listed = (some: readonly Item[]): string =>
    [...new Set(some.map(named).map(({ id, name }) => `${name} (${id})`))].join(", ");
  if (new Set(found.map((item) => named(item).id)).size > 1) {
    throw new Refusal("ambiguous-name", `say which ${what}, by its id: ${listed(found)}.`);
  }
  if (found[0]) return found[0];
  const known = items.length > 0 ? `Known: ${listed(items)}.` : `There is none yet. See: sb link --help`;
  throw new Refusal("unknown-name", `no ${what} ${who === undefined ? "was found" : `is called ${who}`}. ${known}`);
}

const contactName = ({ device, name }: Contact): Named => ({ id: device, name });

/** By id, the start of one, or name. Without any, the only team. */
export const findTeam = (teams: readonly Team[], who: string | undefined): Team =>
  theOne("team", teams, who, ({ id, names }) => ({ id, name: names.team }));

export const findContact = (contacts: readonly Contact[], who: string): Contact =>
  theOne("teammate", contacts, who, contactName);
