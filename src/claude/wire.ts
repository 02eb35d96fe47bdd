import { ClaudeCourier } from "../../actors/claude/courier.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { claudeHandlers } from "../server/commands/claude.ts";
import type { Net } from "../server/net.ts";
import { Admission } from "./admission.ts";
import { ClaudeRequests } from "./requests.ts";
import { claudeTerminal, escapeKey } from "./terminal.ts";

export interface ClaudeParts {
  requests: ClaudeRequests;
  courier: ClaudeCourier;
}

export function wireClaude(net: Net): ClaudeParts {
  const { core, queue } = net;
  const requests = new ClaudeRequests(core, queue.items);
  const courier = new ClaudeCourier(core, queue.items, claudeTerminal(net));
  core.runtime.onEffect(sessionChart, "turn.abort", (_, { id, context, active }) => {
    const isBusy = active.has("activity.present.working") || active.has("activity.present.waiting");
    if (context.program !== "claude" || core.presence.isConnected(id) || !isBusy) return;
    core.runtime.transaction.afterCommit(() => void net.hosts.panes.keys(id, escapeKey).catch(() => {}));
  });
  net.dispatcher.handle(claudeHandlers(net, { admission: new Admission(net), requests, courier }));
  return { requests, courier };
}
