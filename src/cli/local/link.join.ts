import { callAfterAsking } from "../call-after-asking.ts";
import type { LocalCall } from "../local-command.ts";

export default (call: LocalCall): Promise<undefined> => callAfterAsking(call, "link.join");
