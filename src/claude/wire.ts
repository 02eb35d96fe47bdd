import { ClaudeCourier } from "../../actors/claude/courier.ts";
import { claudeHandlers } from "../server/commands/claude.ts";
import type { Net } from "../server/net.ts";
import { Admission } from "./admission.ts";
import { ClaudeRequests } from "./requests.ts";
import { claudeTerminal } from "./terminal.ts";

export interface ClaudeParts {
  requests: ClaudeRequests;
  courier: ClaudeCourier;
}

export function wireClaude(net: Net): ClaudeParts {
  const { core, queue } = net;
  const requests = new ClaudeRequests(core, queue.items);
  const courier = new ClaudeCourier(core, queue.items, claudeTerminal(net));
  net.dispatcher.handle(claudeHandlers(net, { admission: new Admission(net), requests, courier }));
  return { requests, courier };
}
