import * as z from "zod";
import { bossOnly, type CommandTable, returns } from "../command.ts";
import { noInput, whoField } from "../fields.ts";

export interface PairedDevice {
  id: string;
  name: string;
  pairedAt: number;
  /** When it last connected. */
  seenAt: number;
}

export interface PhoneAccess {
  /** The tunnel's address, and the loopback address that it must forward to. Null while phone access is off. */
  tunnel: { origin: string; target: string } | null;
  devices: PairedDevice[];
  /** A pairing code can still be used. */
  pairing: boolean;
}

export interface PairingOffer {
  code: string;
  /** What the QR code holds: the tunnel's address with the code. */
  url: string;
  origin: string;
  target: string;
  expiresAt: number;
}

const httpsOrigin = z
  .url({ protocol: /^https$/, error: "must be an HTTPS address, such as https://desk.example.ts.net", abort: true })
  .refine((url) => new URL(url).href === `${new URL(url).origin}/`, "must be an origin, without a path or a user")
  .transform((url) => new URL(url).origin);

export const pageCommands = {
  gui: {
    ...bossOnly,
    help: "Open the page in the browser, and print its address",
    input: noInput,
    output: returns<{ url: string }>(),
    repeatable: true,
    cli: { words: "gui", local: "always" },
  },
  "gui.ticket": {
    ...bossOnly,
    help: "Make an address that leads to the page once, to hand to a browser",
    input: noInput,
    output: returns<{ url: string }>(),
    repeatable: true,
  },
  "gui.ping": {
    ...bossOnly,
    help: "Answer at once, so that a page knows that its connection still works",
    input: noInput,
    output: returns<null>(),
    repeatable: true,
  },
  "gui.pair": {
    ...bossOnly,
    help: "Pair a phone, by a QR code or a short code that works once, within 10 minutes",
    input: z.strictObject({
      origin: httpsOrigin.optional().describe("The address of your HTTPS tunnel; needed the first time"),
    }),
    output: returns<PairingOffer>(),
    repeatable: true,
    cli: { words: "gui pair", positional: ["origin"], local: "terminal" },
  },
  "gui.devices": {
    ...bossOnly,
    help: "List the paired phones",
    input: noInput,
    output: returns<PhoneAccess>(),
    repeatable: true,
    cli: { words: "gui devices" },
  },
  "gui.watch": {
    ...bossOnly,
    help: "Stream the paired phones, at each change",
    input: noInput,
    output: returns<null>(),
    stream: returns<PhoneAccess>(),
    repeatable: true,
    waits: true,
  },
  "gui.revoke": {
    ...bossOnly,
    help: "Sign a paired phone out, at once",
    input: z.strictObject({ device: whoField.describe("Its id or name") }),
    output: returns<PairedDevice>(),
    cli: { words: "gui revoke", positional: ["device"] },
  },
  "gui.rotate": {
    ...bossOnly,
    help: "Sign every browser and phone out, turn phone access off, and print the page's new address",
    input: noInput,
    output: returns<{ url: string }>(),
    // A receipt would keep the new address.
    repeatable: true,
    cli: { words: "gui rotate" },
  },
} satisfies CommandTable;
