import * as z from "zod";
import { bytesOf, bytesUpTo, countField } from "../link/crypto/packing.ts";
import type { Team } from "../link/team.ts";
import { pieceBytes } from "./tunnel.ts";

/** The longest message that a box takes. */
export const requestBytes = 1024 * 1024;

const session = z.string().regex(/^[0-9a-f]{32}$/);
const reason = z.string().max(2000);
const frame = z.object({ type: z.literal("frame"), session, number: countField, sealed: bytesUpTo(pieceBytes + 64) });

/** What travels in live envelopes. Those are signed by their device, which is what proves a session's public keys. */
export const toBoxSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("call"), session, key: bytesOf(32) }),
  z.object({ type: z.literal("hangUp"), session }),
  frame,
]);

export const toControllerSchema = z.discriminatedUnion("type", [
  /** A box says this unasked, to each member that arrives and at each change. */
  z.object({ type: z.literal("standing"), barred: reason.nullable() }),
  z.object({ type: z.literal("accept"), session, key: bytesOf(32) }),
  z.object({ type: z.literal("end"), session, reason }),
  frame,
]);

export type ToBox = z.output<typeof toBoxSchema>;
export type ToController = z.output<typeof toControllerSchema>;

export type Carrier<Signal> = (team: Team, device: string, signal: Signal) => void;
