import { hostname } from "node:os";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { nameField } from "../protocol/fields.ts";
import { type Identity, identityOf } from "./crypto/identity.ts";
import { randomBytes } from "./crypto/primitives.ts";

/** This computer's keys and name. The keys are made when they are first needed. */
export class Device {
  readonly #stored: Collection<string>;
  #known: { seed: string; identity: Identity } | undefined;

  constructor(runtime: Runtime) {
    this.#stored = runtime.collection("link-device");
  }

  get identity(): Identity {
    let seed = this.#stored.get("seed");
    if (!seed) {
      seed = randomBytes(32).toString("hex");
      this.#stored.put("seed", seed);
    }
    if (this.#known?.seed !== seed) this.#known = { seed, identity: identityOf(Buffer.from(seed, "hex")) };
    return this.#known.identity;
  }

  get name(): string {
    return this.#stored.get("name") ?? nameField.safeParse(hostname().split(".")[0]).data ?? "computer";
  }

  set name(name: string) {
    this.#stored.put("name", name);
  }
}
