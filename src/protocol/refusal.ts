/** Refusals cross the wire, so the doors know them through the protocol. */
export { Refusal, reasonOf } from "../../machines/refusal.ts";
