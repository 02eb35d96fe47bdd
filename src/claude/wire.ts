import { ClaudeCourier, isInTurn } from "../../actors/claude/courier.ts";
import type { Subject } from "../../actors/core.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { claudeHandlers } from "../server/commands/claude.ts";
import type { Net } from "../server/net.ts";
import { Admission } from "./admission.ts";
import type { ClaudeServices } from "./events.ts";
import { ClaudeGate } from "./gate.ts";
import { ClaudePulses } from "./pulses.ts";
import { ClaudeRequests } from "./requests.ts";
import { claudeTerminal, escapeKey } from "./terminal.ts";
import { wakeAfterLimits } from "./wake-after-limits.ts";

export type ClaudeParts = { [Name in keyof ClaudeServices]: ClaudeServices[Name] & Subject };

export function wireClaude(net: Net): ClaudeParts {
  const { core, queue } = net;
  const requests = new ClaudeRequests(core, queue.items);
  const courier = new ClaudeCourier(core, queue.items, claudeTerminal(net), (id) => net.fleet.holds.of(id) !== null);
  const gate = new ClaudeGate(net);
  core.runtime.onEffect(sessionChart, "turn.abort", (_, session) => {
    const { id, context } = session;
    if (context.program !== "claude") return;
    // One that waits out a limit has no turn to end, and neither has one whose mail a hold keeps back.
    const isAboutToWork =
      net.fleet.limits.has(id) || (!isInTurn(session) && core.mail.inbox(id).some(({ wakes }) => wakes));
    if (isAboutToWork) core.runtime.tell(sessionChart, id, { type: "report", activity: "interrupted", dialog: null });
    if (!isInTurn(session) || core.presence.isConnected(id)) return;
    core.runtime.transaction.afterCommit(() => void net.hosts.panes.keys(id, escapeKey).catch(() => {}));
  });
  wakeAfterLimits(net, courier);
  const parts = { requests, courier, gate, pulses: new ClaudePulses(net) };
  net.dispatcher.handle(claudeHandlers(net, new Admission(net), parts));
  return parts;
}
