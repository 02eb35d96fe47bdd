import * as z from "zod";
import { bytesOf, idOf } from "./packing.ts";
import { hash, type KeyPair, keyPairsOf } from "./primitives.ts";

export const publicKeysSchema = z.object({ sign: bytesOf(32), box: bytesOf(32) });
export type PublicKeys = z.output<typeof publicKeysSchema>;

export interface Identity {
  id: string;
  keys: PublicKeys;
  sign: KeyPair;
  box: KeyPair;
}

/** The id covers both keys, so neither can be swapped under it. */
export const deviceIdOf = ({ sign, box }: PublicKeys): string => idOf(hash("device", [sign, box]));

export function identityOf(seed: Buffer): Identity {
  const { sign, box } = keyPairsOf(seed);
  const keys = { sign: sign.publicKey, box: box.publicKey };
  return { id: deviceIdOf(keys), keys, sign, box };
}
