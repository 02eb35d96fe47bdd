import { identityOf } from "../../src/link/crypto/identity.ts";
import { randomBytes } from "../../src/link/crypto/primitives.ts";
import { emptyRoster, extended } from "../../src/link/crypto/roster.ts";
import { entryFor, foundingEntry } from "../../src/link/crypto/roster-entries.ts";
import { TeamCipher } from "../../src/link/crypto/team-cipher.ts";

export const newIdentity = () => identityOf(randomBytes(32));
export const newSlot = () => randomBytes(16).toString("hex");
const names = { team: "app", devices: {} };

/** A team that is only keys and a roster. Its first device is the admin. */
export class PaperTeam {
  constructor(size) {
    this.devices = Array.from({ length: size }, newIdentity);
    const [admin, ...others] = this.devices;
    const { team, entry } = foundingEntry(admin, names);
    this.id = team;
    this.entries = [entry];
    this.roster = extended(emptyRoster(team), entry);
    for (const device of others) this.add(device);
  }

  entry(author, change, roster = this.roster, named = names) {
    return entryFor(author, roster, change, named);
  }

  change(author, change) {
    const entry = this.entry(author, change);
    this.roster = extended(this.roster, entry);
    this.entries.push(entry);
    return entry;
  }

  add({ keys }) {
    return this.change(this.devices[0], { type: "add", keys, slot: newSlot() });
  }

  cipher(device) {
    return new TeamCipher(device, this.roster);
  }
}
