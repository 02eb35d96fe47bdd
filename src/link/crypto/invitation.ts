import { wordlist } from "@scure/bip39/wordlists/english.js";
import * as z from "zod";
import { Refusal } from "../../../machines/refusal.ts";
import { nameField } from "../../protocol/fields.ts";
import { relayTextField } from "../relay-origin.ts";
import { deviceIdOf, type Identity, type PublicKeys, publicKeysSchema } from "./identity.ts";
import { bytesOf, idOf, pack, unpack } from "./packing.ts";
import {
  areEqual,
  exchangeKeys,
  hash,
  isSigned,
  randomBelow,
  randomBytes,
  sealFor,
  sign,
  unseal,
} from "./primitives.ts";

const prefix = "sb-invite:";
const decoys = 4;

export interface Invitation {
  relay: string;
  team: string;
  secret: Buffer;
  /** The inviter's box key. */
  inviter: Buffer;
  /** Tells the joiner that nobody will ask for its words. Whom it lets in is the inviter's own record. */
  isPinned?: true;
}

/** A joiner, as its knock describes it. */
export interface Knock {
  device: string;
  keys: PublicKeys;
  name: string;
  words: string;
}

const invitationSchema = z.tuple([relayTextField, bytesOf(16), bytesOf(16), bytesOf(32), z.literal(true).optional()]);
const knockSchema = z.object({
  keys: publicKeysSchema,
  name: nameField,
  nonce: bytesOf(16),
  proof: bytesOf(32),
  signature: bytesOf(64),
});

export const newSecret = (): Buffer => randomBytes(16);

/** What the relay knows an invite by. */
export const slotOf = ({ team, secret }: Invitation): string => idOf(hash("slot", [team], secret));

export const invitationText = ({ relay, team, secret, inviter, isPinned }: Invitation): string =>
  prefix + pack([relay, Buffer.from(team, "hex"), secret, inviter, ...(isPinned ? [true] : [])]).toString("base64url");

/** Takes an invite that a chat or a mail has wrapped, or that is followed by the rest of what `sb` printed. */
export function parseInvitation(text: string): Invitation {
  const pieces = text.split(prefix)[1]?.match(/[\w-]+/g) ?? [];
  for (let count = 1; count <= Math.min(pieces.length, 40); count++) {
    try {
      const bytes = Buffer.from(pieces.slice(0, count).join(""), "base64url");
      const [relay, team, secret, inviter, isPinned] = unpack(invitationSchema, bytes);
      return { relay, team: team.toString("hex"), secret, inviter, ...(isPinned && { isPinned }) };
    } catch {
      // It may go on in the next line.
    }
  }
  throw new Refusal("bad-invite", `that is no whole invite. Copy all of it, from ${prefix} on.`);
}

function wordsOf(digest: Buffer): string {
  return [0, 2, 4, 6].map((offset) => wordlist[digest.readUInt16BE(offset) % wordlist.length]).join(" ");
}

const proofOf = ({ team, secret, inviter }: Invitation, keys: PublicKeys, name: string, nonce: Buffer): Buffer =>
  hash("knock", [team, inviter, keys.sign, keys.box, name, nonce], secret);

/** Sealed to the inviter, so that even one who has the invite cannot work out the words, and search for keys that fit. */
export function makeKnock(invitation: Invitation, self: Identity, name: string): { sealed: Buffer; words: string } {
  const nonce = randomBytes(16);
  const proof = proofOf(invitation, self.keys, name, nonce);
  const knock = pack({ keys: self.keys, name, nonce, proof, signature: sign(proof, self.sign) });
  return { sealed: sealFor(knock, invitation.inviter), words: wordsOf(hash("words", [proof])) };
}

/** Null unless its maker had the invite, and holds the signing key that it names. */
export function openKnock(invitation: Invitation, self: Identity, sealed: Buffer): Knock | null {
  try {
    const { keys, name, nonce, proof, signature } = unpack(knockSchema, unseal(sealed, self.box));
    if (!areEqual(proof, proofOf(invitation, keys, name, nonce)) || !isSigned(proof, signature, keys.sign)) return null;
    // Throws on a box key that no team key could be sealed to.
    exchangeKeys(self.box, keys.box);
    return { device: deviceIdOf(keys), keys, name, words: wordsOf(hash("words", [proof])) };
  } catch {
    return null;
  }
}

export function amongDecoys(words: string): string[] {
  const others = Array.from({ length: decoys }, () => wordsOf(randomBytes(8)));
  return others.toSpliced(randomBelow(decoys + 1), 0, words);
}
