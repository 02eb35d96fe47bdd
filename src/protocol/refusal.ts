import { Refusal, reasonOf } from "../../machines/refusal.ts";

/** Refusals cross the wire, so the doors know them through the protocol. */
export { Refusal, reasonOf };

export const noServer = (): Refusal => new Refusal("no-server", "the server is not running. Start it with: sb up");
