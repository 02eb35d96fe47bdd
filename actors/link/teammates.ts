import { chosenTrust, teammateChart, teammateId } from "../../machines/link/teammate.ts";
import type { Trust } from "../../machines/link/trust.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Contacts } from "./ports.ts";

export type TrustSetting = Trust | Readonly<Record<string, Trust>>;

/** An actor for each device that shares a team with this one. Trust is this computer's own affair. */
export class Teammates {
  readonly #runtime: Runtime;
  readonly #setting: TrustSetting;
  readonly #isBox: () => boolean;

  constructor(runtime: Runtime, contacts: Contacts, setting: TrustSetting, isBox: () => boolean) {
    this.#isBox = isBox;
    this.#runtime = runtime;
    this.#setting = setting;
    contacts.onChange((parted) => {
      const known = contacts.all();
      for (const { team, device } of parted) {
        const isKnownElsewhere = known.some((other) => other.device === device && other.team !== team);
        if (!isKnownElsewhere) runtime.tell(teammateChart, teammateId(device), { type: "parted" });
      }
      for (const { device, name } of known) {
        if (runtime.actors.get(teammateId(device)))
          runtime.tell(teammateChart, teammateId(device), { type: "met", name });
        else runtime.create(teammateChart, teammateId(device), { device, name });
      }
    });
  }

  trustOf(device: string): Trust {
    const teammate = this.#runtime.actors.of(teammateChart, teammateId(device));
    const setting = this.#setting;
    const usual = typeof setting === "string" ? setting : (setting[device] ?? setting.default ?? "reply");
    return !teammate?.active.has("known") || this.#isBox() ? "reply" : (chosenTrust(teammate) ?? usual);
  }

  trust(device: string, level: Trust): void {
    this.#runtime.ask(teammateChart, teammateId(device), { type: "trust", level, facts: { isBox: this.#isBox() } });
  }
}
