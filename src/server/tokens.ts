import sodium from "sodium-native";
import type { Collection } from "../../actors/runtime/ports.ts";

/** A token is an id with its MAC, so none is stored and each survives a restart. */
export class Tokens {
  readonly #key = Buffer.alloc(sodium.crypto_auth_KEYBYTES);

  constructor(secrets: Collection<string>, folder: string) {
    const stored = secrets.get("tokens");
    if (stored) this.#key.write(stored, "hex");
    else {
      sodium.randombytes_buf(this.#key);
      secrets.put("tokens", this.#key.toString("hex"));
    }
    // A copy of the state folder must not take this net's processes for its own.
    sodium.crypto_generichash(this.#key, Buffer.from(folder), Buffer.from(this.#key));
  }

  issue(id: string): string {
    const mac = Buffer.alloc(sodium.crypto_auth_BYTES);
    sodium.crypto_auth(mac, Buffer.from(id), this.#key);
    return `${id}.${mac.toString("base64url")}`;
  }

  /** The id that a token was issued for, or null. */
  read(token: string): string | null {
    const cut = token.lastIndexOf(".");
    const id = token.slice(0, cut);
    const mac = Buffer.from(token.slice(cut + 1), "base64url");
    return mac.length === sodium.crypto_auth_BYTES && sodium.crypto_auth_verify(mac, Buffer.from(id), this.#key)
      ? id
      : null;
  }
}
