import { hash, randomBytes } from "../link/crypto/primitives.ts";
import type { RelayStore } from "./store.ts";

/** Only this is stored, so a copy of the relay's disk founds no team. */
export const tokenHash = (token: string): string => hash("token", [token]).toString("hex");

export async function issueToken(store: RelayStore): Promise<string> {
  const token = `sbt_${randomBytes(20).toString("hex")}`;
  await store.addToken(tokenHash(token));
  return token;
}
