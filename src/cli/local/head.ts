import type { LocalCall } from "../local-command.ts";
import { standingPane } from "../standing-pane.ts";

export default (call: LocalCall): Promise<undefined> => standingPane(call, "head");
